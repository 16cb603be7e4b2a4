#!lua flags=no-writes
-- @effect repeatable
-- @include job/jobs, job/queue

-- ARGV: the run
-- Reply: each step's name and record; each finished step's name and value
local queue = Queue.open(KEYS)
return {
  redis.call('HGETALL', Jobs.step_key(queue, 'steps', ARGV[1])),
  redis.call('HGETALL', Jobs.step_key(queue, 'values', ARGV[1])),
}
