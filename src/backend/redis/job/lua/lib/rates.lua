-- @include job/queue, job/tenants, job/writes

-- Rate limits. Each keeps a list of its latest starts, so that no window of any position holds too many. A tenant's
-- list has its name as the label, and the whole queue's has ''. None has a TTL, which would let a server evict it.
--
-- A claim cannot know when its jobs will start, so it reserves a permit for each. That counts against the limits until the
-- worker reports the start or the lease ends, and only then is it listed. So no start is ever listed early.
local Rates = {}

local function log_key(queue, label)
  return queue.keys.starts .. ':' .. label
end

-- How many starts the list may have in its window, beside those that are reserved.
local function room_in(queue, label, limit)
  return limit.max - ((label == '' and queue.summary or Tenants.load(queue, label)).reserved or 0)
end

-- How many jobs may start now, up to `wanted`.
function Rates.permits(queue, label, limit, wanted)
  if not limit then
    return wanted
  end
  local key, room = log_key(queue, label), math.max(room_in(queue, label, limit), 0)
  local length = redis.call('LLEN', key)
  local permits, first = math.max(room - length, 0), math.max(length - room, 0)
  if permits < wanted then
    for _, started_at in ipairs(redis.call('LRANGE', key, first, first + wanted - permits - 1)) do
      permits = permits + (started_at + limit.per < queue.now and 1 or 0)
    end
  end
  return math.min(permits, wanted)
end

-- The ms until one more may start, if those with a reserved permit started now.
function Rates.wait(queue, label, limit)
  local room = limit and room_in(queue, label, limit)
  local oldest = limit and (room <= 0 and queue.now or redis.call('LINDEX', log_key(queue, label), -room))
  return oldest and math.max(oldest + limit.per + 1 - queue.now, 0) or 0
end

local function count_reserved(queue, job, by)
  job.hasPermit = by > 0 or nil
  Queue.count(queue.summary, 'reserved', by * #job.runs)
  if job.tenant then
    Tenants.count_reserved(queue, job.tenant, by * #job.runs)
  end
end

function Rates.reserve(queue, job)
  local limits = Queue.limits(queue)
  if limits.rateLimit or job.tenant and limits.tenantRateLimit then
    count_reserved(queue, job, 1)
  end
end

local function log(queue, label, limit, count)
  if limit then
    local key, starts = log_key(queue, label), {}
    for at = 1, count do
      starts[at] = queue.now
    end
    if redis.call('RPUSH', key, unpack(starts)) > limit.max then
      redis.call('LTRIM', key, -limit.max, -1)
    end
    Writes.member(queue.writes, queue.keys.logs, label, queue.now + limit.per + 1)
    Queue.maintain_by(queue, queue.now + limit.per + 1)
  end
end

-- Lists the start of a job that has a permit or, if it never started, lets another have that.
function Rates.release(queue, job, may_have_started)
  local limits = Queue.limits(queue)
  count_reserved(queue, job, -1)
  if may_have_started then
    log(queue, '', limits.rateLimit, #job.runs)
    log(queue, job.tenant, job.tenant and limits.tenantRateLimit, #job.runs)
  else
    Tenants.release(queue, job.tenant or '')
  end
end

-- Deletes up to `count` lists whose last start has left the window.
function Rates.drop_ended(queue, count)
  for _, label in ipairs(Queue.up_to(queue.keys.logs, queue.now, count)) do
    redis.call('UNLINK', log_key(queue, label))
    Writes.member(queue.writes, queue.keys.logs, label, false)
  end
end

return Rates
