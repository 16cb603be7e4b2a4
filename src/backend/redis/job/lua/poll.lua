#!lua flags=allow-oom
-- @effect repeatable
-- @include job/jobs, job/queue, job/status, job/workers

-- Records that the worker is alive, and says what there is to claim.
-- ARGV: the worker; { claimAfter, absence, setsLimits }
-- Reply: the status; the aborted runs
local queue, worker, poll = Queue.open(KEYS), cjson.decode(ARGV[1]), cjson.decode(ARGV[2])
Workers.touch(queue, worker, poll.absence, poll.setsLimits)
Jobs.flush(queue)
local status = Status.of(queue, worker)
status.now = queue.now
status.hasExpired = status.hasLeases and Queue.lowest_score(queue.keys.leases) <= queue.now - poll.claimAfter
return { cjson.encode(status), status.hasLeases and Status.aborted(queue, worker) or {} }
