#!lua flags=allow-oom
-- @effect once
-- @include stream/entries, stream/group, stream/lifecycle, stream/skips, stream/wakeup

-- Has the group skip entries that are held or retrying.
-- ARGV, after the options: ids, each once
-- Reply: how many of them were held or retrying
local group = Group.open(KEYS, ARGV)
Group.require_existing(group)
local dropped = {}
for _, entry in ipairs(Entries.load(group, { unpack(ARGV, 2) })) do
  local state = Entries.listed_as(entry)
  dropped[#dropped + 1] = (state == 'held' or state == 'retrying') and entry or nil
end
Skips.add(group, dropped)
Lifecycle.drop(group, dropped)
Wakeup.send(group.stream_stem)
return #dropped
