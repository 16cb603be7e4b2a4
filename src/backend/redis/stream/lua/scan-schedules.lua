#!lua flags=no-writes
-- @effect repeatable
-- @include stream/keys

-- KEYS: the stream; the stem of its side keys
-- ARGV: the cursor
-- Reply: the next cursor; { { name, definition, where it stands }, body } for each
local keys = Keys.of_stream(KEYS[2])
local cursor, found = unpack(redis.call('HSCAN', keys.schedule_bodies, ARGV[1], 'COUNT', 50))
local rows = {}
for at = 1, #found, 2 do
  local name = found[at]
  local schedule = { name, redis.call('HGET', keys.schedules, name), redis.call('ZSCORE', keys.schedule_ticks, name) }
  rows[#rows + 1] = { schedule, found[at + 1] }
end
return { cursor, rows }
