-- @include job/queue, job/writes

-- Rate limits. Each keeps a list of its latest starts, so that no window of any position holds too many. A tenant's
-- list has its name as the label, and the whole queue's has ''. None has a TTL, which would let a server evict it.
local Rates = {}

local function log_key(queue, label)
  return queue.keys.starts .. ':' .. label
end

-- How many jobs may start now, up to `wanted`.
function Rates.permits(queue, label, limit, wanted)
  if not limit then
    return wanted
  end
  local key = log_key(queue, label)
  local length = redis.call('LLEN', key)
  local permits, first = math.max(limit.max - length, 0), math.max(length - limit.max, 0)
  if permits < wanted then
    for _, started_at in ipairs(redis.call('LRANGE', key, first, first + wanted - permits - 1)) do
      permits = permits + (started_at + limit.per <= queue.now and 1 or 0)
    end
  end
  return math.min(permits, wanted)
end

-- Until one more may start, in ms.
function Rates.wait(queue, label, limit)
  local oldest = limit and redis.call('LINDEX', log_key(queue, label), -limit.max)
  return oldest and math.max(oldest + limit.per - queue.now, 0) or 0
end

function Rates.log(queue, label, limit, count)
  if limit and count > 0 then
    local key, times = log_key(queue, label), {}
    for at = 1, count do
      times[at] = queue.now
    end
    redis.call('RPUSH', key, unpack(times))
    redis.call('LTRIM', key, -limit.max, -1)
    Writes.member(queue.writes, queue.keys.logs, label, queue.now + limit.per)
    Queue.maintain_by(queue, queue.now + limit.per)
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
