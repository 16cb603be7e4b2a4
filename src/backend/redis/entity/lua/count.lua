#!lua flags=allow-oom
-- @effect repeatable
-- @include entity/schema

-- Counts the entries in ranges of the index.
--
-- ARGV  the tags that must be built, then the start and the end of each range
-- Reply: ok, each count | unbuilt | again
local reply = hindrance(ARGV[1])
if reply then
  return reply
end
reply = { 'ok' }
for at = 2, #ARGV, 2 do
  reply[#reply + 1] = redis.call('ZLEXCOUNT', index, '[' .. ARGV[at], '(' .. ARGV[at + 1])
end
return reply
