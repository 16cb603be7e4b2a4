-- @include stream/bulk, stream/entries, stream/group, stream/ids, stream/key-locks, stream/skips, stream/slots

-- Brings a group's keys from format 1 to format 2. Each step moves a batch out of the old keys, so it can be stopped and
-- resumed at any point, and also takes up whatever an old process writes later.
--
-- Format 1 had no explicit state. `records` had each entry's history, and its state was the key that named it: `held`,
-- `waiting`, `suspects` or `leased`. Dead letters were in `letters`, key locks in `turns` and `out`, and slots in `running`.
local Migration = {}

local BATCH = 500
local ALIVE_WITHIN_MS = 3000

-- Whether a consumer that knows only format 1 is running.
function Migration.has_old_member(group)
  local members = group.keys.members
  return redis.call('TYPE', members).ok == 'zset' and redis.call('ZCOUNT', members, group.now - ALIVE_WITHIN_MS, '+inf') > 0
end

-- Removes a batch from a hash or a sorted set, and gives its names and their values.
local function take(key)
  local kind, names, values = redis.call('TYPE', key).ok, {}, {}
  local found = kind == 'hash' and redis.call('HRANDFIELD', key, BATCH, 'WITHVALUES') or redis.call('ZPOPMIN', key, BATCH)
  for at = 1, #found / 2 do
    names[at], values[at] = found[2 * at - 1], found[2 * at]
  end
  if kind == 'hash' then
    Bulk.call('HDEL', key, names)
  end
  return names, values
end

-- Gives the entries with their old records in the new form.
local function convert(group, padded_ids)
  local entries, olds = Entries.load_padded(group, padded_ids), Bulk.call('HMGET', group.stem .. 'records', padded_ids)
  Bulk.call('HDEL', group.stem .. 'records', padded_ids)
  for at, entry in ipairs(entries) do
    local old = olds[at] and cjson.decode(olds[at]) or {}
    entry.is_pending, entry.details = true, old.details
    entry.record = {
      failures = old.failures,
      stalls = old.stalls ~= 0 and old.stalls or nil,
      retriedAt = old.retriedAt,
      dueAt = tonumber(old.dueAt),
      token = old.token,
      owner = old.owner,
      stalled = old.stalled,
      alone = old.alone,
      stored = old.replayed or entry.state and entry.record.stored,
    }
  end
  return entries
end

local function move_all(group, entries_by_state)
  for state, entries in pairs(entries_by_state) do
    Entries.move(group, entries, state)
  end
end

local function move_locks(group, ids, labels)
  local locks, holders, lock_of = {}, {}, {}
  for at, lock in ipairs(KeyLocks.read(group, labels)) do
    locks[#locks + 1] = not lock_of[lock.label] and lock or nil
    lock_of[lock.label] = lock_of[lock.label] or lock
    if redis.call('HEXISTS', group.keys.key_holders, ids[at]) == 0 then
      lock_of[lock.label].count = lock_of[lock.label].count + 1
      Bulk.push(holders, ids[at], lock.label)
    end
    lock.token = KeyLocks.CLOSED
  end
  KeyLocks.write(group, locks, holders)
end

local function move_letters(group, padded_ids, letters)
  local entries = Entries.load_padded(group, padded_ids)
  for at, entry in ipairs(entries) do
    local letter = cjson.decode(letters[at])
    entry.details = letter.details
    entry.record = {
      failures = letter.attempts,
      error = letter.error,
      failedAt = tonumber(letter.failedAt),
      buriedBy = letter.token,
      key = letter.key,
      stored = true,
    }
  end
  Entries.move(group, entries, 'dead')
end

local function move_held(group, padded_ids, lines)
  local moves, keys = { blocked = {}, throttled = {} }, {}
  for at, entry in ipairs(convert(group, padded_ids)) do
    local kind, label = string.match(lines[at], '^(%a+) (.*)$')
    if kind == 'order' then
      entry.record.key, keys[#keys + 1] = label, label
    else
      entry.record.rate = label
    end
    Bulk.push(kind == 'order' and moves.blocked or moves.throttled, entry)
  end
  move_all(group, moves)
  KeyLocks.close(group, keys)
end

local function move_waiting(group, padded_ids, times)
  local moves = { waiting = {}, retrying = {} }
  for at, entry in ipairs(convert(group, padded_ids)) do
    entry.record.dueAt = entry.record.failures and (tonumber(times[at]) or group.now)
    Bulk.push(entry.record.dueAt and moves.retrying or moves.waiting, entry)
  end
  move_all(group, moves)
end

local function move_suspects(group, padded_ids)
  Entries.move(group, convert(group, padded_ids), 'quarantined')
end

-- A lease keeps the time of its last renewal.
local function move_leased(group, padded_ids, times)
  local entries = convert(group, padded_ids)
  for at, entry in ipairs(entries) do
    if redis.call('SISMEMBER', group.stem .. 'running', entry.padded) == 1 then
      Slots.take(group, { entry.id }, 'migrated')
    end
    Entries.move(setmetatable({ now = tonumber(times[at]) }, { __index = group }), { entry }, 'leased')
  end
end

-- A destroyed group's entries. Only those that were replayed still count.
local function move_former(group, padded_ids)
  local replayed = {}
  for _, entry in ipairs(Entries.load_padded(group, padded_ids)) do
    if not entry.state and redis.call('HEXISTS', group.keys.bodies, entry.padded) == 1 then
      entry.record, replayed[#replayed + 1] = { failures = 0, stored = true, dueAt = group.now }, entry
    end
  end
  Entries.move(group, replayed, 'retrying')
end

-- Locks come first, since entries are blocked behind them.
local STEPS = {
  { 'out', move_locks },
  { 'letters', move_letters },
  { 'held', move_held },
  { 'suspects', move_suspects },
  { 'leased', move_leased },
  { 'waiting', move_waiting },
  { 'former', move_former },
}

function Migration.step(group)
  local stem = group.stem
  for _, key in ipairs({ group.keys.records, group.keys.members }) do
    if redis.call('TYPE', key).ok == 'zset' then
      redis.call('UNLINK', key)
    end
  end
  -- Format 1 did not note what was purged or skipped.
  if Group.info(group) and Group.position(group) ~= '0-0' then
    Skips.add_unknown(group, Ids.pad(Group.position(group)))
  end
  -- While a step is left, this keeps the group outdated.
  redis.call('HSET', stem .. 'turns', '', '')
  for _, step in ipairs(STEPS) do
    local names, values = take(stem .. step[1])
    if names[1] then
      return step[2](group, names, values)
    end
  end
  -- An old process that was refused halfway through a script leaves a record that no queue names.
  local strays = redis.call('HRANDFIELD', stem .. 'records', BATCH)
  if strays[1] then
    return move_waiting(group, strays, {})
  end
  for _, name in ipairs({ 'turns', 'lines', 'dead', 'running', 'orders', 'busy' }) do
    redis.call('UNLINK', stem .. name)
  end
end

return Migration
