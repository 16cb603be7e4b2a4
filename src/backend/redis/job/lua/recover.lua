#!lua flags=allow-oom
-- @effect once
-- @include job/jobs, job/lifecycle, job/queue, time

-- Hands back a batch of the jobs that were leased to this worker in a claim whose reply was lost.
-- ARGV: the worker; { renewedBy }, the time since which the worker has renewed all that it holds
-- Reply: how many it has handed back; 1 if there may be more
local queue, worker, recovery = Queue.open(KEYS), cjson.decode(ARGV[1]), cjson.decode(ARGV[2])
local BATCH = 500
local count = 0
for _, lease in ipairs(redis.call('ZRANGE', queue.keys.leases, '-inf', digits(recovery.renewedBy), 'BYSCORE')) do
  if count < BATCH and string.find(lease, worker.instance, Jobs.RUN_LENGTH + 1, true) then
    Lifecycle.reclaim(queue, Jobs.load(queue, string.sub(lease, 1, Jobs.RUN_LENGTH)))
    count = count + 1
  end
end
Jobs.flush(queue)
return { count, count == BATCH and 1 or 0 }
