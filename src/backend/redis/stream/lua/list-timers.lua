#!lua flags=no-writes
-- @effect repeatable
-- @include time, stream/keys, stream/timers

-- Options: TimerListOptions
-- Reply: { key, due time, body } for each
local keys, options = Keys.of_stream(KEYS[2]), cjson.decode(ARGV[1])
local last = redis.call('HGET', keys.timer_records, options.after)
local first = options.offset
  + (
    last and redis.call('ZRANK', keys.timers, Timers.member(last, options.after)) + 1
    or redis.call('ZCOUNT', keys.timers, '-inf', '(' .. digits(options.from))
  )

local page, rows, bytes = redis.call('ZRANGE', keys.timers, first, first + options.limit - 1, 'WITHSCORES'), {}, options.bytes
for at = 1, #page, 2 do
  if bytes >= 0 then
    local key = Timers.key(page[at])
    local body = Timers.body(redis.call('HGET', keys.timer_records, key))
    rows[#rows + 1], bytes = { key, page[at + 1], body }, bytes - #body
  end
end
return rows
