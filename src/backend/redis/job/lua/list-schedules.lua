#!lua flags=no-writes
-- @effect repeatable
-- @include job/queue

-- Reply: { name, timing, where it stands } for each schedule
local keys, schedules = Queue.open(KEYS).keys, {}
local ticks = redis.call('ZRANGE', keys.ticks, 0, -1, 'WITHSCORES')
for at = 1, #ticks, 2 do
  local schedule = cjson.decode(redis.call('HGET', keys.schedules, ticks[at]))
  schedules[#schedules + 1] = { ticks[at], schedule.timing, ticks[at + 1] }
end
return schedules
