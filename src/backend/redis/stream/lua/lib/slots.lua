-- @include stream/holders

-- Group concurrency.
--
-- Each entry in a member's hands holds a slot, or each batch does. But a member runs no more handlers than its own
-- concurrency, so it never uses more slots than that. One whose whole concurrency fits in the limit may therefore
-- prefetch as it likes. Its label is its instance and that concurrency.
local Slots = {}

local function label_of(member)
  return member.instance .. '/' .. member.concurrency
end

-- How many slots are in use, and how many of those by the script's own member.
function Slots.in_use(group)
  local counts, own_label, all, own = redis.call('HGETALL', group.keys.slot_counts), group.member and label_of(group.member), 0, 0
  for at = 1, #counts, 2 do
    local used = math.min(tonumber(counts[at + 1]), tonumber(string.match(counts[at], '/(%d+)$')) or math.huge)
    all, own = all + used, counts[at] == own_label and used or own
  end
  return all, own
end

-- How many more the member may take.
function Slots.free(group, limit)
  if not limit then
    return math.huge
  end
  local all, own = Slots.in_use(group)
  return limit - (all - own) >= group.member.concurrency and math.huge or math.max(limit - all, 0)
end

-- `label` is the script's own member's, unless it is given.
function Slots.take(group, ids, label)
  local labels = {}
  for at = 1, #ids do
    label = label or label_of(group.member)
    labels[at] = label
  end
  Holders.add(group.keys.slot_holders, group.keys.slot_counts, ids, labels)
end

function Slots.is_held_by(group, id)
  return redis.call('HEXISTS', group.keys.slot_holders, id) == 1
end

function Slots.release(group, ids)
  Holders.release(group.keys.slot_holders, group.keys.slot_counts, ids)
end

return Slots
