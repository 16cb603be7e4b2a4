#!lua flags=allow-oom
-- @effect repeatable
-- @include time, stream/dedupe, stream/timers

-- Adds a batch of due timers to the stream, and names due schedules, whose ticks only the client can work out.
-- It also clears a batch of expired keys.
-- KEYS: the stream; the stem of its side keys
-- Reply: the time; how many were added; the ms until there is more to do, or nil; { name, definition, where it stands }
--        for each due schedule
local keys, dedupe, now = timer_keys(KEYS[2]), dedupe_keys(KEYS[2]), server_time()
local MAX_TIMERS, MAX_BYTES, MAX_SCHEDULES, MAX_CLEARED = 500, 2 * 1024 * 1024, 50, 1000

local function due_in(sorted_set, most)
  return redis.call('ZRANGE', sorted_set, '-inf', digits(now), 'BYSCORE', 'LIMIT', 0, most, 'WITHSCORES')
end

local due, moved, bytes = due_in(keys.due, MAX_TIMERS), {}, 0
for at = 1, #due, 2 do
  if bytes < MAX_BYTES then
    local key = timer_key(due[at])
    local record = redis.call('HGET', keys.records, key)
    add_body(KEYS[1], timer_body(record), due[at + 1])
    moved[#moved + 1], bytes = key, bytes + #record
  end
end
if #moved > 0 then
  redis.call('ZREMRANGEBYRANK', keys.due, 0, #moved - 1)
  redis.call('HDEL', keys.records, unpack(moved))
  forget_count_if_last(keys)
end

local ticking, schedules = due_in(keys.ticks, MAX_SCHEDULES), {}
for at = 1, #ticking, 2 do
  schedules[#schedules + 1] = { ticking[at], redis.call('HGET', keys.definitions, ticking[at]), ticking[at + 1] }
end
clear_expired(dedupe, now, MAX_CLEARED)
return { now, #moved, wait_or_clearing(dedupe, now, wait_for_timers(keys, now)), schedules }
