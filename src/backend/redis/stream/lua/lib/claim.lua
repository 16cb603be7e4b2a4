-- @include stream/bodies, stream/bulk, stream/entries, stream/ids, stream/key-locks, stream/labels, stream/lifecycle
-- @include stream/rates, stream/slots

-- One claim: what it has given to the consumer, and how much more it may. Its sources choose the entries.
--
-- An entry is given as a *head*, which needs a slot of its own, or as a *follower*, which starts when the entry before it
-- in its key's prefetch has succeeded. These count down as entries are given:
--
--   heads, followers   how many more of each the consumer has room for, and the limits allow
--   free               how many more heads would start at once
--   slots, in_slot     under group concurrency, the slots that are left, and the room in the last batch
--   bytes              how much more may be read
--
-- Giving changes only the claim. `flush` then moves the entries in bulk.
local Claim = {}

-- A follower from a queue costs three times as much as a new one, so fewer of those keep the script short.
local MAX_QUEUED_FOLLOWERS = 256
local MAX_TRIMMED = 500

local function apply_limits(claim)
  local permits = claim.meter and claim.meter.left[''] or math.huge
  claim.heads = math.min(claim.heads, claim.slots * claim.per_slot + claim.in_slot, permits)
  claim.followers = math.min(claim.followers, permits)
end

local function clear_moves(claim)
  claim.to_lease, claim.to_pend, claim.to_throttle, claim.to_lose, claim.slot_holders = {}, {}, {}, {}, {}
end

function Claim.new(group, rules, options)
  local claim = {
    group = group,
    rules = rules,
    token = options.token,
    heads = options.count,
    free = options.free,
    bytes = options.bytes,
    slots = Slots.free(group, rules.concurrency),
    per_slot = options.perSlot,
    in_slot = options.inSlot,
    meter = rules.rate and Rates.meter(group, rules.rate, options.token),
    queued_followers = MAX_QUEUED_FOLLOWERS,
    rows = {},
    lost = {},
  }
  -- A follower would start in a slot that the member may not have.
  claim.prefetches = rules.order and options.followers and claim.slots == math.huge
  claim.followers = claim.prefetches and options.followers or 0
  if claim.meter and not rules.rate.by then
    Rates.measure(claim.meter, { '' })
  end
  apply_limits(claim)
  clear_moves(claim)
  return claim
end

function Claim.has_room(claim)
  return claim.heads > 0 and claim.bytes >= 0
end

-- The label under which a rate limit counts the start of each body. The list is empty if there is no such limit.
function Claim.rate_labels(claim, bodies)
  local labels = {}
  for at = 1, claim.meter and #bodies or 0 do
    labels[at] = claim.rules.rate.by and Labels.of(bodies[at], claim.rules.rate.by) or ''
    claim.lacks_rate_key = claim.lacks_rate_key or labels[at] == Labels.MISSING
  end
  if labels[1] then
    Rates.measure(claim.meter, labels)
  end
  return labels
end

-- Whether an entry must wait for its value's limit: that has no permit left, or others have been waiting for one.
function Claim.is_throttled(claim, rate)
  return rate and rate ~= '' and (claim.meter.left[rate] == 0 or claim.meter.has_line[rate])
end

function Claim.throttle(claim, entry, rate)
  entry.record = entry.record or {}
  entry.record.rate, claim.meter.has_line[rate] = rate, true
  Bulk.push(claim.to_throttle, entry)
end

local function runs_alone(record)
  return record and (record.alone or record.stalls)
end

-- A batch is one handler. Its last entry holds its slot, since that ends last if the consumer cuts batches elsewhere.
local function take_slot(claim, id, record)
  local holders = claim.slot_holders
  if claim.in_slot == 0 or runs_alone(record) then
    holders[#holders + 1] = id
    claim.slots, claim.in_slot = claim.slots - 1, runs_alone(record) and 0 or claim.per_slot - 1
  else
    claim.in_slot = claim.in_slot - 1
    -- A batch that had begun before keeps the holder that it has.
    if holders[1] then
      holders[#holders] = id
    end
  end
end

-- Gives the consumer a row, { id, body }, and adds to it: its key's label or false, 1 if it is a follower, its rate's
-- label, and its history. A row ends at the last of these that says anything.
--
-- `entry` is nil for one that has just been read, and so is pending. Any other that has never been delivered becomes
-- pending too, which costs least. One that has must have a token, lest its earlier holder acknowledge it.
function Claim.give(claim, row, label, is_follower, rate, entry)
  local record = entry and entry.record.failures and entry.record
  row[3], row[4] = label or false, is_follower and 1 or nil
  if rate or record then
    row[4], row[5] = is_follower and 1 or 0, rate or false
  end
  if record then
    row[6], row[7], row[8], row[9] = record.failures, record.stalls or 0, record.retriedAt or '', record.alone and 1 or 0
    record.token, record.owner, record.dueAt, record.rate = claim.token, claim.group.member.name, nil, nil
  end
  if entry then
    Bulk.push(record and claim.to_lease or claim.to_pend, entry)
  end
  claim.rows[#claim.rows + 1] = row

  if is_follower then
    claim.followers = claim.followers - 1
  else
    claim.heads, claim.free = claim.heads - 1, claim.free - 1
  end
  if claim.rules.concurrency then
    take_slot(claim, row[1], record)
  end
  if rate then
    Rates.reserve(claim.meter, row[1], rate)
  end
  if rate == '' or claim.slots < math.huge then
    apply_limits(claim)
  end
end

-- The body of an entry that has a record, and its rate's label. If the body is gone, the entry is lost.
local function fetch(claim, entry)
  local body = Bodies.read(claim.group, entry)
  if not body then
    return Bulk.push(claim.to_lose, entry)
  end
  claim.bytes = claim.bytes - Bodies.size(body)
  return body, claim.meter and Claim.rate_labels(claim, { body })[1]
end

-- Gives an entry that has a record, as a head, unless a limit stops it. `line` is the rate's line that it comes from, or
-- true if it need stand in none.
function Claim.offer(claim, entry, line)
  if claim.slots == 0 and runs_alone(entry.record) then
    claim.heads = 0
    return
  end
  local body, rate = fetch(claim, entry)
  if body and Claim.is_throttled(claim, rate) and (line ~= true and line ~= rate or claim.meter.left[rate] == 0) then
    Claim.throttle(claim, entry, rate)
  elseif body then
    entry.row = { entry.id, body }
    Claim.give(claim, entry.row, false, false, rate, entry)
  end
end

-- Gives the first of a key's queue as followers, up to one that has failed or stalled. True if the queue is then empty.
local function give_followers(claim, lock, room, holders)
  local queued = Entries.first_in_line(claim.group, 'blocked', lock.label, room + 1)
  local is_whole = #queued <= room
  queued[room + 1] = nil
  for _, entry in ipairs(Entries.load_padded(claim.group, queued)) do
    local record = entry.record
    local has_past = (record.failures or 0) > 0 or record.stalls or (record.dueAt or 0) > claim.group.now
    if has_past or claim.followers == 0 or claim.bytes < 0 then
      return false
    end
    claim.queued_followers = claim.queued_followers - 1
    local body, rate = fetch(claim, entry)
    if body and Claim.is_throttled(claim, rate) then
      return false
    elseif body then
      Claim.give(claim, { entry.id, body }, lock.label, true, rate, entry)
      lock.count = lock.count + 1
      Bulk.push(holders, entry.id, lock.label)
    end
  end
  return is_whole
end

-- Makes each head that was offered, and holds a key's lock, the first of a prefetch. The keys share the room for followers.
local function start_prefetches(claim)
  local group, heads, labels, holders = claim.group, { unpack(claim.to_pend) }, {}, {}
  for _, entry in ipairs(claim.to_lease) do
    heads[#heads + 1] = entry
  end
  for at, label in ipairs(KeyLocks.held_by(group, heads)) do
    heads[at].row[3], labels[#labels + 1] = label, label or nil
  end
  local locks = KeyLocks.read(group, labels)
  local has_queues = locks[1] and redis.call('EXISTS', group.keys.key_queues) == 1
  for at, lock in ipairs(locks) do
    if lock.count == 1 then
      local room = math.ceil(math.min(claim.followers, claim.queued_followers) / (#locks - at + 1))
      local is_whole = not has_queues or give_followers(claim, lock, room, holders)
      lock.token = is_whole and claim.token or KeyLocks.CLOSED
    end
  end
  KeyLocks.write(group, locks, holders)
end

local function lose(claim, entries)
  for _, entry in ipairs(entries) do
    claim.lost[#claim.lost + 1] = entry.id
  end
  Lifecycle.drop(claim.group, entries)
end

-- Where one entry was trimmed, its neighbours were too. They go in bulk, and not each in its turn.
local function lose_trimmed(claim)
  local group = claim.group
  local first = redis.call('XRANGE', group.stream, '-', '+', 'COUNT', 1)[1]
  local below = first and '(' .. Ids.pad(first[1]) or '+'
  for _, listed in ipairs({ 'held', 'retrying' }) do
    local trimmed, room = {}, math.max(MAX_TRIMMED - #claim.lost, 0)
    for _, entry in ipairs(Entries.load_padded(group, Entries.ids(group, listed, '-', below, room))) do
      trimmed[#trimmed + 1] = not entry.record.stored and entry or nil
    end
    lose(claim, trimmed)
  end
end

-- Stores what has been given, throttled or lost since the last call.
function Claim.flush(claim)
  local group, is_scheduled = claim.group, {}
  if claim.prefetches and (claim.to_lease[1] or claim.to_pend[1]) then
    start_prefetches(claim)
  end
  Entries.move(group, claim.to_lease, 'leased')
  Entries.move(group, claim.to_pend, 'pending')
  Entries.move(group, claim.to_throttle, 'throttled')
  if claim.slot_holders[1] then
    Slots.take(group, claim.slot_holders)
  end
  if claim.meter then
    Rates.commit(claim.meter)
  end
  for _, entry in ipairs(claim.to_throttle) do
    if not is_scheduled[entry.record.rate] then
      is_scheduled[entry.record.rate] = true
      Rates.schedule_line(group, claim.rules.rate, entry.record.rate)
    end
  end
  if claim.to_lose[1] then
    lose(claim, claim.to_lose)
    lose_trimmed(claim)
  end
  clear_moves(claim)
end

return Claim
