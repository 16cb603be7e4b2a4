#!lua
-- @effect once
-- @include stream/creation, stream/group

-- Creates the group, or refuses as XGROUP CREATE does.
-- Options: start
local group, options = Group.open(KEYS, ARGV)
return Creation.create(group, options.start)
