#!lua flags=
-- @effect repeatable
-- @include job/adding, job/jobs, job/queue, time

-- Of all the workers that have found a schedule due, only the first finds it still standing where it was.
-- Unless `missed` is 'all', a tick adds nothing while the job of the tick before has not started.
-- ARGV: { name, timing, from, next, ticks }, where each tick is its time and a run
local queue, due = Queue.open(KEYS), cjson.decode(ARGV[1])
local keys = queue.keys
local schedule = tonumber(redis.call('ZSCORE', keys.ticks, due.name)) == due.from
  and cjson.decode(redis.call('HGET', keys.schedules, due.name))
if not schedule or schedule.timing ~= due.timing then
  return
end
local input, wants_all = redis.call('HGET', keys['schedule-inputs'], due.name), cjson.decode(due.timing).missed == 'all'
local options = cjson.decode(schedule.job)
for _, tick in ipairs(due.ticks) do
  local last = Jobs.load(queue, schedule.lastRun)
  if wants_all or not last or last.startedAt or last.endedAt then
    options.at, schedule.lastRun = tick[1], tick[2]
    Adding.add(queue, { tick[2] }, { input }, { options })
  end
end
redis.call('HSET', keys.schedules, due.name, cjson.encode(schedule))
redis.call('ZADD', keys.ticks, digits(due.next), due.name)
Jobs.flush(queue)
