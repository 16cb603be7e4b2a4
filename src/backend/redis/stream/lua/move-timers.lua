#!lua flags=allow-oom
-- @effect repeatable
-- @include time, stream/dedupe, stream/keys, stream/timers

-- Adds a batch of due timers to the stream, and names due schedules, whose ticks only the client can work out.
-- It also clears a batch of expired keys.
-- KEYS: the stream; the stem of its side keys
-- Reply: the time; how many were added; the ms until there is more to do, or nil; { name, definition, where it stands }
--        for each due schedule
local keys, dedupe, now = Keys.of_stream(KEYS[2]), Dedupe.keys(KEYS[2]), server_time()
local MAX_TIMERS, MAX_BYTES, MAX_SCHEDULES, MAX_CLEARED = 500, 2 * 1024 * 1024, 50, 1000

local function due_in(sorted_set, most)
  return redis.call('ZRANGE', sorted_set, '-inf', digits(now), 'BYSCORE', 'LIMIT', 0, most, 'WITHSCORES')
end

local due, moved, words, bytes = due_in(keys.timers, MAX_TIMERS), {}, {}, 0
for at = 1, #due, 2 do
  if bytes < MAX_BYTES then
    local key = Timers.key(due[at])
    local record = redis.call('HGET', keys.timer_records, key)
    Timers.add(KEYS[1], Timers.body(record), due[at + 1], words)
    moved[#moved + 1], bytes = key, bytes + #record
  end
end
if #moved > 0 then
  redis.call('ZREMRANGEBYRANK', keys.timers, 0, #moved - 1)
  redis.call('HDEL', keys.timer_records, unpack(moved))
  Timers.forget_count_if_last(keys)
end

local ticking, schedules = due_in(keys.schedule_ticks, MAX_SCHEDULES), {}
for at = 1, #ticking, 2 do
  schedules[#schedules + 1] = { ticking[at], redis.call('HGET', keys.schedules, ticking[at]), ticking[at + 1] }
end
Dedupe.clear_expired(dedupe, now, MAX_CLEARED)
return { now, #moved, Dedupe.wait_or_clearing(dedupe, now, Timers.wait(keys, now)), schedules }
