#!lua flags=no-writes
-- @effect repeatable
-- @include job/queue, job/status

-- What is left for a worker, for `drain` and `advanceTime`.
-- ARGV: the worker
-- Reply: the status, which also says whether a limit holds back a job of the worker's kinds
local queue, worker = Queue.open(KEYS), cjson.decode(ARGV[1])
local status = Status.prospects(queue, worker)
for lane in pairs(queue.summary.waiting) do
  status.hasWaiting = status.hasWaiting or worker.kinds[string.sub(lane, 3)] ~= nil
end
status.hasMessages = redis.call('EXISTS', queue.keys.outbox) == 1
return cjson.encode(status)
