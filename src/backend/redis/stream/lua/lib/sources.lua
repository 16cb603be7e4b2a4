-- @include stream/bodies, stream/claim, stream/entries, stream/key-locks, stream/labels, stream/lifecycle
-- @include stream/rates

-- Where a claim finds entries that have a record. stream/intake has those that are new.
local Sources = {}

-- Offers an entry, unless it has a single stall left. Such a one is claimed from the quarantine, whatever it did since.
local function offer_or_quarantine(claim, entry, max_stalls, line)
  if entry.record.stalls == max_stalls then
    Entries.move(claim.group, { entry }, 'quarantined')
  else
    Claim.offer(claim, entry, line)
  end
end

-- An entry that was read before the group had an order holds no lock. It goes to its key's queue, and the others are given back.
local function lock_all(claim, entries)
  local group, locked, unlocked = claim.group, {}, {}
  local labels = KeyLocks.held_by(group, entries)
  for at, entry in ipairs(entries) do
    local body = not labels[at] and claim.bytes >= 0 and Bodies.read(group, entry)
    if body then
      claim.bytes, entry.record.key = claim.bytes - Bodies.size(body), Labels.of(body, claim.rules.order)
      unlocked[#unlocked + 1] = entry
    else
      locked[#locked + 1] = entry
    end
  end
  Lifecycle.requeue(group, unlocked)
  return locked
end

-- The entries that are due. True if it stopped at one that has just stalled, since those go only into free slots.
function Sources.ready(claim, max_stalls)
  local free, due = claim.free, Entries.due(claim.group, 'ready', claim.group.now, claim.heads)
  if not due[1] then
    return false
  end
  for _, entry in ipairs(claim.rules.order and lock_all(claim, due) or due) do
    free = free - (entry.record.stalled and entry.record.stalls ~= max_stalls and 1 or 0)
    if free < 0 or not Claim.has_room(claim) then
      break
    end
    offer_or_quarantine(claim, entry, max_stalls)
  end
  Claim.flush(claim)
  return free < 0
end

function Sources.quarantine(claim)
  for _, entry in ipairs(Entries.due(claim.group, 'quarantine', '+inf', math.min(claim.heads, 1))) do
    Claim.offer(claim, entry, true)
  end
  Claim.flush(claim)
end

-- The entries whose values have permits again. A member with no limit by value takes them all.
function Sources.throttled(claim, max_stalls)
  local group, limit = claim.group, claim.meter and claim.rules.rate.by and claim.rules.rate
  local labels = redis.call('ZRANGE', group.keys.throttled, '-inf', limit and group.now or '+inf', 'BYSCORE', 'LIMIT', 0, claim.heads)
  if not labels[1] then
    return
  elseif limit then
    Rates.measure(claim.meter, labels)
  end
  local visited = 0
  while labels[visited + 1] and Claim.has_room(claim) do
    visited = visited + 1
    local label = labels[visited]
    local count = math.min(claim.heads, limit and claim.meter.left[label] or math.huge)
    for _, entry in ipairs(Entries.load_padded(group, Entries.first_in_line(group, 'throttled', label, count))) do
      if Claim.has_room(claim) then
        offer_or_quarantine(claim, entry, max_stalls, label)
      end
    end
  end
  Claim.flush(claim)
  for at = 1, visited do
    if Entries.first_in_line(group, 'throttled', labels[at], 1)[1] then
      Rates.schedule_line(group, limit, labels[at])
    else
      Rates.forget_line(group, labels[at])
      if limit then
        claim.meter.has_line[labels[at]] = false
      end
    end
  end
end

return Sources
