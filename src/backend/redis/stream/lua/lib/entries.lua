-- @include stream/bulk, stream/ids

-- The state of each entry in a group. Nothing else writes a record, a queue or a set of ids.
--
-- An entry is in one of these states. Three cost nothing to store, which is what makes a first delivery quick:
--
--   unread     it lies past the group's position
--   pending    it is in the group's pending list: a first delivery, in a consumer's hands
--   finished   the group has read it, and it is neither pending nor recorded
--
-- In any other it has a record, which names its state. Each of those states says where else the id is kept:
--
--   listed     the state that users see. It names a sorted set of ids, whose size is the count and whose ranges are the lists
--   queue      the sorted set from which it is taken next
--   score      the record's field by which that is ordered. Without one, it is the time of the move
--   line       or the field that divides the queue into lines, each in the order of its ids
--
-- Here an entry is a table: { id, padded, state, record, is_pending }. A record has `state`, and as they apply:
--
--   failures, stalls, retriedAt   its history. `failures` is there once it has been given to a consumer
--   dueAt                         when it may run again. 0 puts it before all others
--   token, owner                  the claim that leased it, and that consumer's name
--   key, rate                     the labels of its order's key, and of the value whose rate limit it waits for
--   stalled, alone                its last delivery stalled; it must have a batch to itself
--   stored                        its body is kept here, so it does not need the stream's
--   again                         a seek has passed it while it was running, so it runs once more
--   error, failedAt, buriedBy     a dead letter's text, its time, and the token under which it was made
local Entries = {}

local STATES = {
  -- It has not run, and may start as soon as a consumer has room.
  waiting = { listed = 'held', queue = 'ready' },
  -- An earlier entry has its key's lock.
  blocked = { listed = 'held', queue = 'key_queues', line = 'key' },
  -- Its value's rate limit is used up.
  throttled = { listed = 'held', queue = 'rate_queues', line = 'rate' },
  -- It needs another delivery: it has failed, stalled, been handed back or been replayed.
  retrying = { listed = 'retrying', queue = 'ready', score = 'dueAt' },
  -- One more stall would make it a dead letter, so it is claimed by itself.
  quarantined = { listed = 'retrying', queue = 'quarantine' },
  leased = { listed = 'running', queue = 'leases' },
  -- The user has acknowledged it, and its handler may still be running. It keeps its key and its slot until that ends.
  acknowledged = { queue = 'leases' },
  dead = { listed = 'dead' },
}
local UNRECORDED, MANY = {}, 16

-- The states that users see in which the stream must keep an entry.
Entries.UNFINISHED = { 'held', 'retrying', 'running' }

local function place_in(spec, entry)
  return spec.line and entry.record[spec.line] .. ' ' .. entry.padded or entry.padded
end

-- Gives an entry for each id. One with no record has no `state`.
function Entries.load(group, ids, padded_ids)
  -- Many ids are mostly first deliveries, in a group that may well have no record.
  local has_records = padded_ids or #ids < MANY or redis.call('EXISTS', group.keys.records) == 1
  local entries, records = {}, has_records and Bulk.call('HMGET', group.keys.records, ids) or {}
  for at = 1, #ids do
    local entry = { id = ids[at], padded = padded_ids and padded_ids[at] }
    if records[at] then
      entry.record, entry.padded = cjson.decode(records[at]), entry.padded or Ids.pad(entry.id)
      entry.state = entry.record.state
      entry.place = place_in(STATES[entry.state], entry)
    end
    entries[at] = entry
  end
  return entries
end

function Entries.load_padded(group, padded_ids)
  local ids = {}
  for at = 1, #padded_ids do
    ids[at] = Ids.unpad(padded_ids[at])
  end
  return Entries.load(group, ids, padded_ids)
end

local function leave_states(group, entries, to)
  local removals, acknowledged, count = {}, {}, 0
  local function remove(name, member)
    local list = removals[name] or {}
    removals[name], list[#list + 1] = list, member
  end
  for at = 1, #entries do
    local entry = entries[at]
    local from = STATES[entry.state]
    if from and from.queue then
      remove(from.queue, entry.place)
    end
    if from and from.listed and from.listed ~= to.listed then
      remove(from.listed, entry.padded)
    end
    if entry.is_pending then
      count = count + 1
      acknowledged[count], entry.is_pending = entry.id, false
    end
  end
  for name, members in pairs(removals) do
    Bulk.call('ZREM', group.keys[name], members)
  end
  if acknowledged[1] then
    redis.call('XACK', group.stream, group.name, unpack(acknowledged))
  end
end

local function write_records(group, entries, state)
  local to, now, records, listed, queued, errors = STATES[state], tostring(group.now), {}, {}, {}, {}
  for at = 1, #entries do
    local entry = entries[at]
    local record = entry.record or {}
    if to.listed ~= (STATES[entry.state] or UNRECORDED).listed then
      entry.padded = entry.padded or Ids.pad(entry.id)
      Bulk.push(listed, '0', entry.padded)
    end
    if to.queue ~= 'leases' then
      record.token, record.owner = nil, nil
    end
    if entry.body then
      redis.call('HSET', group.keys.bodies, entry.padded, entry.body)
      record.stored, entry.body = true, nil
    end
    if entry.details == '' then
      redis.call('HDEL', group.keys.errors, entry.id)
    elseif entry.details then
      Bulk.push(errors, entry.id, entry.details)
    end
    entry.record, entry.padded, entry.details = record, entry.padded or Ids.pad(entry.id), nil
    entry.state, record.state, entry.place = state, state, place_in(to, entry)
    records[2 * at - 1], records[2 * at] = entry.id, cjson.encode(record)
    queued[2 * at - 1], queued[2 * at] = to.line and '0' or record[to.score] or now, entry.place
  end
  Bulk.call('HSET', group.keys.records, records)
  Bulk.call('HSET', group.keys.errors, errors)
  if to.listed then
    Bulk.call('ZADD', group.keys[to.listed], listed)
  end
  if to.queue then
    Bulk.call('ZADD', group.keys[to.queue], queued)
  end
end

local function delete_records(group, entries)
  local ids, stored = {}, {}
  for at = 1, #entries do
    local entry = entries[at]
    if entry.state then
      ids[#ids + 1], stored[#stored + 1] = entry.id, entry.record.stored and entry.padded or nil
      entry.state, entry.record = nil, nil
    end
  end
  Bulk.call('HDEL', group.keys.records, ids)
  Bulk.call('HDEL', group.keys.errors, ids)
  Bulk.call('HDEL', group.keys.bodies, stored)
end

-- Makes ids pending under the member's name, as of now. Gives those of them that the stream still has.
local function claim_pending(group, ids)
  local command = { 'XCLAIM', group.stream, group.name, group.member.name, 0, unpack(ids) }
  Bulk.push(command, 'FORCE', 'JUSTID')
  return ids[1] and redis.call(unpack(command)) or {}
end

-- Moves entries to a state, each with its record as the caller has changed it. One that `is_pending` leaves the pending
-- list. An entry's `body` and `details`, which describe its last error, are stored with it. Empty details erase those.
function Entries.move(group, entries, state)
  if not entries[1] then
    return
  end
  leave_states(group, entries, STATES[state] or UNRECORDED)
  if STATES[state] then
    return write_records(group, entries, state)
  end
  delete_records(group, entries)
  if state == 'pending' then
    claim_pending(group, Ids.of(entries))
  end
end

-- Renews the leases of entries that stay in their states. Gives the set of the pending ones that could be renewed.
function Entries.renew(group, entries)
  local leased, pending, is_renewed = {}, {}, {}
  for _, entry in ipairs(entries) do
    if entry.is_pending then
      pending[#pending + 1] = entry.id
    else
      Bulk.push(leased, group.now, entry.padded)
    end
  end
  Bulk.call('ZADD', group.keys.leases, leased)
  for _, id in ipairs(claim_pending(group, pending)) do
    is_renewed[id] = true
  end
  return is_renewed
end

-- The state that users see, if the entry's record gives it one.
function Entries.listed_as(entry)
  return (STATES[entry.state] or UNRECORDED).listed
end

function Entries.is_leased(entry)
  return (STATES[entry.state] or UNRECORDED).queue == 'leases'
end

function Entries.count(group, listed)
  return redis.call('ZCARD', group.keys[listed])
end

-- Padded ids of one of the states that users see, between two of ZRANGE's bounds.
function Entries.ids(group, listed, low, high, count)
  return redis.call('ZRANGE', group.keys[listed], low, high, 'BYLEX', 'LIMIT', 0, count)
end

-- The lowest padded id of the unfinished entries that have a record.
function Entries.first_unfinished(group)
  local first
  for _, listed in ipairs(Entries.UNFINISHED) do
    local padded = Entries.ids(group, listed, '-', '+', 1)[1]
    first = padded and (not first or padded < first) and padded or first
  end
  return first
end

-- The first entries of a queue whose scores are at most `time`.
function Entries.due(group, queue, time, count, offset)
  local padded_ids = redis.call('ZRANGE', group.keys[queue], '-inf', time, 'BYSCORE', 'LIMIT', offset or 0, count)
  return Entries.load_padded(group, padded_ids)
end

-- The lowest score in a queue.
function Entries.earliest(group, queue)
  return tonumber(redis.call('ZRANGE', group.keys[queue], 0, 0, 'WITHSCORES')[2]) or math.huge
end

-- The padded ids of the first entries in one line of a state's queue.
function Entries.first_in_line(group, state, label, count)
  local queue = group.keys[STATES[state].queue]
  local places = redis.call('ZRANGE', queue, '[' .. label .. ' ', '(' .. label .. '!', 'BYLEX', 'LIMIT', 0, count)
  for at = 1, #places do
    places[at] = string.sub(places[at], #label + 2)
  end
  return places
end

-- The last error of an entry, as the JSON that its consumer wrote.
function Entries.details(group, entry)
  return entry.state and redis.call('HGET', group.keys.errors, entry.id) or nil
end

return Entries
