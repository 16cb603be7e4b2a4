-- @include stream/bulk, stream/entries, stream/ids

-- Order by key, across a group.
--
-- Each unfinished entry of a key either holds the key's lock, or is blocked in the key's queue. The lock is held by one
-- entry that runs, waits for a retry or is a dead letter that stops its key. Or it is held by a *prefetch*: entries that one
-- consumer has in hand, and starts each when the one before has succeeded. A lock counts its holders, and names the
-- token that its prefetch began with for as long as more may join it. After that it is closed.
--
-- Two rules keep the order through every failure:
--
-- 1. An entry that comes back unfinished, for whatever reason, goes into the queue and closes the lock.
-- 2. When a lock has no holder, it passes to the first of its queue, which then waits to be claimed.
--
-- So nothing of a key starts until all of a broken prefetch is back, however many steps that takes. An open lock has no queue.
local KeyLocks = {}

local CLOSED = '-'
KeyLocks.CLOSED = CLOSED

-- For each entry, the label of the lock that it holds, or false. The list is empty if the group has no locks.
function KeyLocks.held_by(group, entries)
  local has_any = entries[1] and redis.call('EXISTS', group.keys.key_holders) == 1
  return has_any and Bulk.call('HMGET', group.keys.key_holders, Ids.of(entries)) or {}
end

-- For each label: { label, count, token, is_given }. A lock that nobody holds has no token. A claim sets `is_given`.
function KeyLocks.read(group, labels)
  local locks, texts, parsed = {}, Bulk.call('HMGET', group.keys.key_locks, labels), {}
  for at = 1, #labels do
    local text = texts[at]
    -- The keys of one claim mostly share a text.
    if not parsed[text] then
      local count, token = string.match(text or '', '^(%d+) (.*)$')
      parsed[text] = { count = tonumber(count) or 0, token = token or false }
    end
    locks[at] = { label = labels[at], count = parsed[text].count, token = parsed[text].token, is_given = false }
  end
  return locks
end

-- `new_holders` has an id and its label, in turn.
function KeyLocks.write(group, locks, new_holders)
  local held, free, helds, frees = {}, {}, 0, 0
  local text, count, token
  for at = 1, #locks do
    local lock = locks[at]
    if lock.count <= 0 then
      frees = frees + 1
      free[frees] = lock.label
    else
      if lock.count ~= count or lock.token ~= token then
        text, count, token = lock.count .. ' ' .. lock.token, lock.count, lock.token
      end
      helds = helds + 2
      held[helds - 1], held[helds] = lock.label, text
    end
  end
  Bulk.call('HSET', group.keys.key_locks, held)
  Bulk.call('HDEL', group.keys.key_locks, free)
  Bulk.call('HSET', group.keys.key_holders, new_holders)
end

-- Gives each closed lock `first`, the first entry of its queue.
local function find_firsts(group, locks)
  local queued, padded_ids = {}, {}
  for _, lock in ipairs(redis.call('EXISTS', group.keys.key_queues) == 1 and locks or {}) do
    local padded = lock.token == CLOSED and Entries.first_in_line(group, 'blocked', lock.label, 1)[1]
    if padded then
      queued[#queued + 1], padded_ids[#padded_ids + 1] = lock, padded
    end
  end
  for at, entry in ipairs(Entries.load_padded(group, padded_ids)) do
    queued[at].first = entry
  end
  return queued
end

-- Applies the second rule to the locks that have a queue, and stores all.
local function pass_on(group, locks, queued)
  local holders, waiting, retrying = {}, {}, {}
  for _, lock in ipairs(queued) do
    if lock.count <= 0 then
      lock.count, group.has_freed = 1, true
      Bulk.push(holders, lock.first.id, lock.label)
      Bulk.push(lock.first.record.dueAt and retrying or waiting, lock.first)
    end
  end
  KeyLocks.write(group, locks, holders)
  Entries.move(group, waiting, 'waiting')
  Entries.move(group, retrying, 'retrying')
end

-- The locks of these labels, once each, and how often each was named. `labels` may have gaps.
local function locks_among(group, labels)
  local distinct, times, count = {}, {}, 0
  for at = 1, #labels do
    local label = labels[at]
    if times[label] then
      times[label] = times[label] + 1
    elseif label then
      count = count + 1
      distinct[count], times[label] = label, 1
    end
  end
  return KeyLocks.read(group, distinct), times
end

-- To be called when entries of these labels have been blocked, or must be the last of their prefetches.
function KeyLocks.close(group, labels)
  local locks = locks_among(group, labels)
  for _, lock in ipairs(locks) do
    lock.token = CLOSED
  end
  if locks[1] then
    pass_on(group, locks, find_firsts(group, locks))
  end
end

-- A consumer that wakes during a take-over may finish an entry whose forerunner was reclaimed, and will run again.
-- Then so must this one.
local function block_behind_stalled(group, queued, entries, labels)
  local stalled, again = {}, {}
  for _, lock in ipairs(queued) do
    stalled[lock.label] = lock.first.record.stalled and lock.first.padded or nil
  end
  for at, entry in ipairs(next(stalled) and entries or {}) do
    if stalled[labels[at]] and stalled[labels[at]] < Ids.pad(entry.id) then
      again[#again + 1] = { id = entry.id, record = { key = labels[at], failures = 0 } }
    end
  end
  Entries.move(group, again, 'blocked')
end

-- Takes the locks from entries that have moved on. `labels` is what `held_by` gave. Only success leaves a lock open.
function KeyLocks.release(group, entries, labels, has_succeeded)
  local locks, released = locks_among(group, labels)
  if not locks[1] then
    return
  end
  Bulk.call('HDEL', group.keys.key_holders, Ids.of(entries))
  for at = 1, #locks do
    local lock = locks[at]
    lock.count, lock.token = lock.count - released[lock.label], has_succeeded and lock.token or CLOSED
  end
  local queued = find_firsts(group, locks)
  if has_succeeded then
    block_behind_stalled(group, queued, entries, labels)
  end
  pass_on(group, locks, queued)
end

return KeyLocks
