-- @include job/queue, job/writes

-- Whose turn it is. A *lane* holds the waiting jobs of one level and one kind, and has a sorted set of the tenants
-- that wait in it, in the order of their turns: fewest running jobs first, and then served longest ago.
--
-- Jobs with no tenant are those of the tenant ''. It has no limits, so it is in no such set: the first tenant of a
-- set being at its limit then proves that all of them are.
local Tenants = {}

-- A score is a count of running jobs, then a bit for having been served, then a number from `Queue.next_number`.
local SERVED, PER_RUNNING, MAX_COUNTED = 2 ^ 42, 2 ^ 43, 1023
-- Each change of the rate limit starts a higher range of times in `throttled`, which makes all earlier ones due.
local PER_GENERATION = 2 ^ 43
local MAX_REMEMBERED = 10000

function Tenants.ready_key(queue, lane)
  return queue.keys.ready .. ':' .. lane
end

-- A tenant with no jobs has no record. While others wait its last turn is remembered, or it would always come first.
function Tenants.load(queue, name)
  local tenant = queue.tenants[name]
  if not tenant then
    local stored = redis.call('HGET', queue.keys.tenants, name)
    tenant = stored and cjson.decode(stored)
      or {
        running = 0,
        waiting = {},
        turn = queue.summary.hasIdle and tonumber(redis.call('ZSCORE', queue.keys.idle, name)) or Queue.next_number(queue),
      }
    queue.tenants[name] = tenant
  end
  return tenant
end

local function change(queue, name)
  local tenant = queue.changed_tenants[name] or Tenants.load(queue, name)
  queue.changed_tenants[name], queue.is_changed = tenant, true
  return tenant
end

function Tenants.score(running, turn)
  return math.min(running, MAX_COUNTED) * PER_RUNNING + turn
end

function Tenants.serve(queue, name)
  change(queue, name).turn = SERVED + Queue.next_number(queue)
end

function Tenants.is_full(queue, name, running)
  return name ~= '' and running >= (Queue.limits(queue).tenantConcurrency or math.huge)
end

function Tenants.count_waiting(queue, name, lane, by)
  Queue.count(queue.summary.waiting, lane, by)
  local count = Queue.count(change(queue, name).waiting, lane, by)
  if count == 0 and name ~= '' then
    Writes.member(queue.writes, Tenants.ready_key(queue, lane), name, false)
  elseif count == by then
    queue.has_work = true
  end
end

function Tenants.count_running(queue, name, by)
  local summary, tenant = queue.summary, change(queue, name)
  if by < 0 and summary.limits then
    local was_full = summary.running >= (summary.limits.queueConcurrency or math.huge)
    queue.has_work = queue.has_work or was_full or Tenants.is_full(queue, name, tenant.running)
  end
  summary.running, tenant.running = summary.running + by, tenant.running + by
end

function Tenants.count_reserved(queue, name, by)
  Queue.count(change(queue, name), 'reserved', by)
end

local function generation_start(queue)
  return (queue.summary.generation or 0) * PER_GENERATION
end

-- Takes a tenant out of its lanes until its rate limit lets it start again.
function Tenants.throttle(queue, name, wait)
  change(queue, name).isThrottled = true
  Writes.member(queue.writes, queue.keys.throttled, name, generation_start(queue) + queue.now + wait)
  Queue.maintain_by(queue, queue.now + wait)
end

function Tenants.release(queue, name)
  change(queue, name).isThrottled, queue.has_work = nil, true
  Writes.member(queue.writes, queue.keys.throttled, name, false)
end

function Tenants.release_due(queue, count)
  for _, name in ipairs(Queue.up_to(queue.keys.throttled, generation_start(queue) + queue.now, count)) do
    Tenants.release(queue, name)
  end
end

function Tenants.next_release(queue)
  return Queue.lowest_score(queue.keys.throttled) - generation_start(queue)
end

-- For a change of the limit, however many tenants the old one holds.
function Tenants.release_all(queue)
  local has_any = redis.call('EXISTS', queue.keys.throttled) == 1
  queue.summary.generation = has_any and (queue.summary.generation or 0) + 1 or nil
  if has_any then
    Queue.maintain_by(queue, queue.now)
  end
end

function Tenants.store(queue)
  local writes, others_wait, has_idle = queue.writes, next(queue.summary.waiting), false
  for name, tenant in pairs(queue.changed_tenants) do
    local has_jobs = tenant.running > 0 or next(tenant.waiting)
    Writes.field(writes, queue.keys.tenants, name, has_jobs and cjson.encode(tenant) or false)
    if not has_jobs and others_wait and tenant.turn > SERVED then
      Writes.member(writes, queue.keys.idle, name, tenant.turn)
      has_idle = true
    end
    if name ~= '' then
      local score = not tenant.isThrottled and Tenants.score(tenant.running, tenant.turn)
      for lane in pairs(tenant.waiting) do
        Writes.member(writes, Tenants.ready_key(queue, lane), name, score)
      end
    end
  end
  queue.changed_tenants = {}

  if has_idle then
    redis.call('ZREMRANGEBYRANK', queue.keys.idle, 0, -MAX_REMEMBERED)
    queue.summary.hasIdle = true
  elseif not others_wait then
    if queue.summary.hasIdle then
      redis.call('UNLINK', queue.keys.idle)
    end
    queue.summary.hasIdle, queue.summary.contested = nil, nil
  end
end

return Tenants
