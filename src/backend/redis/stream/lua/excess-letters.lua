#!lua flags=no-writes
-- @effect repeatable
-- @include time, stream/entries, stream/group, stream/ids

-- Finds a batch of the dead letters that are too many or too old. Replicas that ask at once find the same ones.
-- Options: maxCount and maxAge, either of which may be missing; after, the id to search after
-- Reply: ids; the id to search after next, or nil
local group, options = Group.open(KEYS, ARGV)
local BATCH, ids = 256, {}

local surplus = options.maxCount and Entries.count(group, 'dead') - options.maxCount or 0
if surplus > 0 then
  for at, padded in ipairs(Entries.ids(group, 'dead', '-', '+', math.min(surplus, BATCH))) do
    ids[at] = Ids.unpad(padded)
  end
  return { ids, options.after }
end
if not options.maxAge then
  return { ids, false }
end

local cutoff, present = math.max(group.now - options.maxAge, 0), Ids.pad(digits(group.now + 1) .. '-0')
local first_young = Ids.pad(digits(cutoff + 1) .. '-0')
local page = Entries.ids(group, 'dead', '(' .. Ids.pad(options.after), '+', BATCH)
for _, padded in ipairs(page) do
  -- A letter is no older than its entry. Only an id that a producer chose can lie ahead, and it says nothing.
  if padded >= first_young and padded < present then
    return { ids, digits(group.now) .. '-18446744073709551615' }
  end
  local entry = Entries.load_padded(group, { padded })[1]
  ids[#ids + 1] = entry.record.failedAt <= cutoff and entry.id or nil
end
return { ids, #page == BATCH and Ids.unpad(page[BATCH]) }
