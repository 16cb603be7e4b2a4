#!lua flags=allow-oom
-- @effect repeatable
-- @include job/jobs, job/queue, job/tenants, job/workers, stream/wakeup

-- Forgets the workers that have been silent for a time, or else this one. The last takes the limits and the signals.
-- ARGV: the worker; { silence }
local queue, worker, leaving = Queue.open(KEYS), cjson.decode(ARGV[1]), cjson.decode(ARGV[2])
if leaving.silence then
  Workers.remove(queue, Queue.up_to(queue.keys.workers, queue.now - leaving.silence, 1000))
  return
end
Workers.remove(queue, { worker.instance })
if not Workers.alive(queue)[1] then
  redis.call('UNLINK', queue.keys.workers, queue.keys.handlers, queue.stream, Wakeup.key(queue.stem))
  queue.summary.limits, queue.is_changed = nil, true
  Tenants.release_all(queue)
  Jobs.flush(queue)
end
