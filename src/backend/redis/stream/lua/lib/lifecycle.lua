-- @include stream/bulk, stream/entries, stream/ids, stream/key-locks, stream/rates, stream/slots

-- What can happen to an entry once it has been read. Each function moves entries, and releases what they held: their
-- key's lock, their slot and their permit.
local Lifecycle = {}

-- The due time of an entry that goes before all retries.
Lifecycle.URGENT = 0

-- Entries leave a consumer's hands. A permit that is still reserved may have been used.
local function release_limits(group, entries)
  if redis.call('EXISTS', group.keys.slot_holders, group.keys.permit_holders) > 0 then
    local ids = Ids.of(entries)
    Slots.release(group, ids)
    Rates.count_starts(group, ids)
  end
end

local function finish(group, entries, has_succeeded)
  if not entries[1] then
    return
  end
  release_limits(group, entries)
  Entries.move(group, entries, 'finished')
  KeyLocks.release(group, entries, KeyLocks.held_by(group, entries), has_succeeded)
end

-- The entries will not run again, though they have not succeeded.
function Lifecycle.drop(group, entries)
  finish(group, entries, false)
end

-- The entries must be delivered again, at their records' `dueAt` or else in their turn. One that has a key goes
-- through that key's queue.
function Lifecycle.requeue(group, entries)
  if not entries[1] then
    return
  end
  local labels, blocked, retrying, waiting, closed = KeyLocks.held_by(group, entries), {}, {}, {}, {}
  for at, entry in ipairs(entries) do
    local record = entry.record
    record.key, record.again = labels[at] or record.key, nil
    closed[#closed + 1] = not labels[at] and record.key or nil
    Bulk.push(record.key and blocked or record.dueAt and retrying or waiting, entry)
  end
  release_limits(group, entries)
  Entries.move(group, blocked, 'blocked')
  Entries.move(group, retrying, 'retrying')
  Entries.move(group, waiting, 'waiting')
  KeyLocks.release(group, entries, labels, false)
  KeyLocks.close(group, closed)
end

-- Gives an entry a record with no history, which keeps only its key and its stored body.
local function start_afresh(group, entry)
  local old = entry.record
  entry.record, entry.details = { key = old.key, stored = old.stored, failures = 0, dueAt = group.now }, ''
end

function Lifecycle.succeed(group, entries)
  local done, again, count = {}, {}, 0
  for at = 1, #entries do
    local entry = entries[at]
    if entry.record and entry.record.again then
      start_afresh(group, entry)
      again[#again + 1] = entry
    else
      count = count + 1
      done[count] = entry
    end
  end
  Lifecycle.requeue(group, again)
  finish(group, done, true)
end

-- The entry's record, for one that has been in a consumer's hands.
function Lifecycle.history(entry)
  entry.record = entry.record or {}
  entry.record.failures = entry.record.failures or 0
  return entry.record
end

-- The entries never started. They go before all others, except that those of a key that never failed wait their turn.
function Lifecycle.hand_back(group, entries)
  local labels = KeyLocks.held_by(group, entries)
  for at, entry in ipairs(entries) do
    local record = Lifecycle.history(entry)
    local is_untried = record.failures == 0 and not record.stalls and not record.stored
    record.dueAt = not (labels[at] and is_untried) and Lifecycle.URGENT or nil
  end
  Rates.cancel(group, Ids.of(entries))
  Lifecycle.requeue(group, entries)
end

-- Takes entries from a consumer that is gone. With `is_stall`, they may be what killed it.
function Lifecycle.reclaim(group, entries, is_stall)
  local unfinished, acknowledged, recorded = {}, {}, {}
  for _, entry in ipairs(entries) do
    if entry.is_pending and entry.state then
      -- A seek has had it read again, and its record stands.
      recorded[#recorded + 1] = { id = entry.id, is_pending = true }
    elseif entry.state == 'acknowledged' then
      acknowledged[#acknowledged + 1] = entry
    else
      local record = Lifecycle.history(entry)
      record.dueAt, unfinished[#unfinished + 1] = Lifecycle.URGENT, entry
      if is_stall then
        record.stalls, record.stalled = (record.stalls or 0) + 1, true
      end
    end
  end
  Entries.move(group, recorded, 'finished')
  Lifecycle.requeue(group, unfinished)
  Lifecycle.drop(group, acknowledged)
end

-- Makes dead letters of entries that have a stored body, or a `body` to store. With `keeps_locks`, each stops its key.
function Lifecycle.bury(group, entries, keeps_locks)
  local labels = KeyLocks.held_by(group, entries)
  for at, entry in ipairs(entries) do
    local record = entry.record
    record.key, record.failedAt = labels[at] or nil, group.now
    record.dueAt, record.retriedAt, record.stalled, record.again = nil, nil, nil, nil
  end
  release_limits(group, entries)
  Entries.move(group, entries, 'dead')
  if keeps_locks then
    KeyLocks.close(group, labels)
  else
    KeyLocks.release(group, entries, labels, false)
  end
end

-- The user has acknowledged an entry. If a consumer has it, its handler may be running, and must keep what it holds.
function Lifecycle.dismiss(group, entry, pending_under)
  entry.is_pending = pending_under ~= nil
  local is_in_hand = entry.is_pending or Entries.is_leased(entry)
  if entry.state == 'dead' then
    Entries.move(group, { { id = entry.id, is_pending = true } }, 'finished')
  elseif is_in_hand and (KeyLocks.held_by(group, { entry })[1] or Slots.is_held_by(group, entry.id)) then
    entry.record = entry.record or {}
    entry.record.owner = entry.record.token and entry.record.owner or pending_under or entry.record.owner
    Entries.move(group, { entry }, 'acknowledged')
  else
    Lifecycle.drop(group, { entry })
  end
end

-- Dead letters run again, with fresh retries, each first in its key's queue.
function Lifecycle.replay(group, entries)
  for _, entry in ipairs(entries) do
    start_afresh(group, entry)
  end
  Lifecycle.requeue(group, entries)
end

return Lifecycle
