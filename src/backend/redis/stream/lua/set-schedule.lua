#!lua flags=
-- @effect repeatable
-- @include time, stream/keys, stream/wakeup

-- Options: ScheduleOptions
-- ARGV, after those: the body
-- Reply: 0 if there is no room for it
local keys, options = Keys.of_stream(KEYS[2]), cjson.decode(ARGV[1])

-- It fails now, and not at the first tick, if the key holds something else.
redis.call('XLEN', KEYS[1])

local before = redis.call('HGET', keys.schedules, options.name)
if not before and redis.call('HLEN', keys.schedules) >= options.most then
  return 0
end
redis.call('HSET', keys.schedules, options.name, options.definition)
redis.call('HSET', keys.schedule_bodies, options.name, ARGV[2])

local old, new = cjson.decode(before or '{}'), cjson.decode(options.definition)
if old.cron ~= new.cron or old.timeZone ~= new.timeZone or old.every ~= new.every then
  redis.call('ZADD', keys.schedule_ticks, digits(server_time() + options.firstWait), options.name)
  Wakeup.send(KEYS[2])
end
return 1
