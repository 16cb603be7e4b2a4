#!lua flags=allow-oom
-- @effect repeatable
-- @include job/queue, job/status, job/workers, job/writes, time

-- Records that the worker is alive, and renews its leases.
-- ARGV: the worker; each lease, as its run and its token joined
-- Reply: for each lease 1 if it is still held; the number of live workers; the aborted runs
local queue, worker, held = Queue.open(KEYS), cjson.decode(ARGV[1]), {}
local now = digits(queue.now)
for at, score in ipairs(ARGV[2] and redis.call('ZMSCORE', queue.keys.leases, unpack(ARGV, 2)) or {}) do
  held[at] = score and 1 or 0
  if score then
    Writes.member(queue.writes, queue.keys.leases, ARGV[at + 1], now)
  end
end
Writes.flush(queue.writes)
redis.call('ZADD', queue.keys.workers, 'XX', 'GT', now, worker.instance)
return { held, #Workers.alive(queue), Status.aborted(queue, worker) }
