#!lua flags=no-writes
-- @effect repeatable

-- Reads entries together with what shows whether any before them were trimmed.
--
-- KEYS[1] the events stream
-- ARGV    the id to start after, count
-- Reply: XINFO STREAM's, then XRANGE's; or nil for a missing stream
if redis.call('EXISTS', KEYS[1]) == 0 then
  return false
end
return {
  redis.call('XINFO', 'STREAM', KEYS[1]),
  redis.call('XRANGE', KEYS[1], '(' .. ARGV[1], '+', 'COUNT', ARGV[2]),
}
