#!lua flags=allow-oom
-- @effect repeatable
-- @include stream/entries, stream/group, stream/leases, stream/members, stream/pending

-- Records that the member is alive, and renews its leases.
-- Options: span
-- ARGV, after those: an id and a token for each lease
-- Reply: for each lease 0 if it is lost, 1 if the entry is pending, and 2 if it has a record; 1 if another member is alive
local group, options = Group.open(KEYS, ARGV)
local LOST, PENDING, RECORDED = 0, 1, 2
local is_pending = Pending.check(group, options.span)

local ids, states, held = {}, {}, {}
for at = 1, (#ARGV - 1) / 2 do
  ids[at] = ARGV[2 * at]
end
local entries = Entries.load(group, ids)
for at, entry in ipairs(entries) do
  if Leases.is_leased_under(group, entry, ARGV[2 * at + 1]) then
    states[at], held[#held + 1] = RECORDED, entry
  elseif is_pending(entry.id) then
    states[at], held[#held + 1], entry.is_pending = PENDING, entry, true
  else
    states[at] = Leases.was_read_twice(group, entry) and PENDING or LOST
  end
end

-- XCLAIM drops a pending entry whose body was deleted. Its handler still has that body, and may yet fail.
local is_renewed, deleted = Entries.renew(group, held), {}
for at, entry in ipairs(entries) do
  if entry.is_pending and not is_renewed[entry.id] and not entry.state then
    entry.record = { failures = 0, token = ARGV[2 * at + 1], owner = group.member.name }
    states[at], deleted[#deleted + 1] = RECORDED, entry
  end
end
Entries.move(group, deleted, 'leased')

Members.touch(group, 0)
return { states, Members.count_live(group) > 1 and 1 or 0 }
