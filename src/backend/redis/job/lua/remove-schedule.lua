#!lua flags=allow-oom
-- @effect once
-- @include job/jobs, job/queue

-- ARGV: the schedule's name
-- Reply: 1 if it existed
local queue = Queue.open(KEYS)
redis.call('HDEL', queue.keys.schedules, ARGV[1])
redis.call('HDEL', queue.keys['schedule-inputs'], ARGV[1])
local removed = redis.call('ZREM', queue.keys.ticks, ARGV[1])
if removed == 1 then
  -- Maintenance then finds what else is due, if anything.
  Queue.maintain_by(queue, queue.now)
  Jobs.flush(queue)
end
return removed
