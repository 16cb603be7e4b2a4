-- @include job/queue, job/tenants, time

-- The queue's live workers, and its limits. A worker is { instance, kinds, limits }, where `kinds` has an entry
-- { hasOnFailure } for each name that it handles.
local Workers = {}

-- A worker shows itself at least this soon after the time that it has promised.
local GRACE = 3000

local function set_limits(queue, limits)
  local before, after = Queue.limits(queue).tenantRateLimit or {}, limits.tenantRateLimit or {}
  if before.max ~= after.max or before.per ~= after.per then
    Tenants.release_all(queue)
  end
  queue.summary.limits, queue.is_changed, queue.has_news = limits, true, true
end

-- Records that the worker is alive, and may now be silent for `absence`. The first worker's limits stand until a start.
function Workers.touch(queue, worker, absence, sets_limits)
  if redis.call('ZADD', queue.keys.workers, digits(queue.now + absence), worker.instance) == 1 then
    redis.call('HSET', queue.keys.handlers, worker.instance, cjson.encode(worker.kinds))
  end
  if sets_limits or not queue.summary.limits then
    set_limits(queue, worker.limits)
  end
end

function Workers.remove(queue, instances)
  if instances[1] then
    redis.call('ZREM', queue.keys.workers, unpack(instances))
    redis.call('HDEL', queue.keys.handlers, unpack(instances))
  end
end

function Workers.alive(queue)
  return redis.call('ZRANGE', queue.keys.workers, digits(queue.now - GRACE), '+inf', 'BYSCORE')
end

-- The names that live workers handle, as a set. False if there is no live worker.
function Workers.handled(queue)
  if queue.handled == nil then
    local alive = Workers.alive(queue)
    queue.handled = alive[1] ~= nil and {}
    for _, instance in ipairs(alive) do
      for name in pairs(cjson.decode(redis.call('HGET', queue.keys.handlers, instance) or '{}')) do
        queue.handled[name] = true
      end
    end
  end
  return queue.handled
end

return Workers
