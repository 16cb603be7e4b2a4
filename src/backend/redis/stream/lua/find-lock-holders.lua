#!lua flags=no-writes
-- @effect repeatable
-- @include stream/group

-- Looks through some of the entries that hold a key's lock, for those of one key.
-- Options: label; cursor
-- Reply: the next cursor; their ids
local group, options = Group.open(KEYS, ARGV)
local cursor, found = unpack(redis.call('HSCAN', group.keys.key_holders, options.cursor, 'COUNT', 5000))
local ids = {}
for at = 1, #found, 2 do
  ids[#ids + 1] = found[at + 1] == options.label and found[at] or nil
end
return { cursor, ids }
