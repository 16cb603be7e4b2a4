#!lua flags=no-writes
-- @effect repeatable
-- @include stream/backlog

-- Goes on with a count that stats.lua has given up.
-- Options: after
-- Reply: how many more entries there are; the id at which it has stopped, or nil at the end
local count, stopped_at = Backlog.count(KEYS[1], cjson.decode(ARGV[1]).after, '+')
return { count, stopped_at or false }
