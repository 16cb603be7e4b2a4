-- @include time, job/writes

-- What every script of a queue starts from: its keys, the time, and what the script has read or changed so far.
-- docs/internals/storage-jobs.md describes the keys.
local Queue = {}

-- `keys` are the queue's stream, and the stem of that stream's side keys.
function Queue.open(keys)
  local summary_key = keys[2] .. 'jobs'
  local stored = redis.call('GET', summary_key)
  return {
    stream = keys[1],
    stem = keys[2],
    -- `queue.keys.records` is the key of the kind 'records'.
    keys = setmetatable({ summary = summary_key }, {
      __index = function(known, kind)
        known[kind] = summary_key .. ':' .. kind
        return known[kind]
      end,
    }),
    now = server_time(),
    summary = stored and cjson.decode(stored) or { sequence = 0, running = 0, waiting = {}, kinds = {} },
    writes = Writes.new(),
    jobs = {},
    stamps = {},
    changed_jobs = {},
    outcomes = {},
    tenants = {},
    changed_tenants = {},
    ids = {},
  }
end

-- A number that is higher than all that the queue has given since it was last empty.
function Queue.next_number(queue)
  queue.summary.sequence = queue.summary.sequence + 1
  return queue.summary.sequence
end

-- Adds to a count in a table that holds no zeros, and gives the sum.
function Queue.count(counts, name, change)
  local count = (counts[name] or 0) + change
  counts[name] = count > 0 and count or nil
  return count
end

function Queue.limits(queue)
  return queue.summary.limits or {}
end

-- Whether the queue is paused, and for how many more ms if that is known.
function Queue.pause(queue)
  local left = (queue.summary.pausedUntil or 0) - queue.now
  if queue.summary.isPaused or left <= 0 then
    return queue.summary.isPaused
  end
  return true, left
end

-- The members of a sorted set whose scores are at most `score`, lowest first.
function Queue.up_to(key, score, count)
  return redis.call('ZRANGE', key, '-inf', digits(score), 'BYSCORE', 'LIMIT', 0, count)
end

function Queue.lowest_score(key)
  return tonumber(redis.call('ZRANGE', key, 0, 0, 'WITHSCORES')[2]) or math.huge
end

-- Workers sleep until `summary.maintainAt`, so they are woken to learn of an earlier time.
function Queue.maintain_by(queue, time)
  if time < (queue.summary.maintainAt or math.huge) then
    queue.summary.maintainAt, queue.is_changed, queue.has_news = time, true, true
  end
end

-- An unused queue leaves nothing behind. Its stream's name is stored for whoever lists the queues.
function Queue.store_summary(queue)
  local summary = queue.summary
  summary.stream = queue.stream
  if next(summary.kinds) or summary.limits or summary.isPaused or summary.maintainAt then
    redis.call('SET', queue.keys.summary, cjson.encode(summary))
  else
    redis.call('DEL', queue.keys.summary)
  end
end

return Queue
