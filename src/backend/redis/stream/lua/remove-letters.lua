#!lua flags=allow-oom
-- @effect once
-- @include stream/entries, stream/group, stream/lifecycle, stream/skips, stream/wakeup

-- Replays or purges dead letters. Either frees a key that a letter has stopped.
-- Options: replays
-- ARGV, after those: ids, each once
-- Reply: how many of them were dead letters
local group, options = Group.open(KEYS, ARGV)
local letters = {}
for _, entry in ipairs(Entries.load(group, { unpack(ARGV, 2) })) do
  letters[#letters + 1] = entry.state == 'dead' and entry or nil
end
if not letters[1] then
  return 0
elseif options.replays then
  Lifecycle.replay(group, letters)
else
  Skips.add(group, letters)
  Lifecycle.drop(group, letters)
end
Wakeup.send(group.stream_stem)
return #letters
