#!lua flags=
-- @effect repeatable
-- @include job/jobs, job/queue, time

-- A schedule keeps its place unless its timing has changed.
-- ARGV: { name, timing, job, firstWait, max }; the job's input
-- Reply: 0 if there is no room for it
local queue, given = Queue.open(KEYS), cjson.decode(ARGV[1])
local keys, name = queue.keys, given.name
local stored = redis.call('HGET', keys.schedules, name)
if not stored and redis.call('HLEN', keys.schedules) >= given.max then
  return 0
end
local schedule = stored and cjson.decode(stored) or {}
local old, new = cjson.decode(schedule.timing or '{}'), cjson.decode(given.timing)
schedule.timing, schedule.job = given.timing, given.job
redis.call('HSET', keys.schedules, name, cjson.encode(schedule))
redis.call('HSET', keys['schedule-inputs'], name, ARGV[2])
if old.cron ~= new.cron or old.timeZone ~= new.timeZone or old.every ~= new.every then
  redis.call('ZADD', keys.ticks, digits(queue.now + given.firstWait), name)
  Queue.maintain_by(queue, queue.now + given.firstWait)
end
Jobs.flush(queue)
return 1
