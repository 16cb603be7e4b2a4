#!lua
-- @effect repeatable
-- @include time, feed/context

-- Keeps the order of a ranking for its later pages, in its viewer's shard. A viewer's oldest go when they have too many.
--
-- ARGV  viewer, or '' for all visitors; the order's digest; the order; how long to keep it in ms; how many to keep
-- Reply: ok
local viewer, digest, order, lifetime, most = unpack(ARGV)
local index = key('rankings', viewer)
if viewer ~= '' and not user_exists(viewer) then
  return { 'no_user', viewer }
end
redis.call('SET', root .. 'stamp', '0', 'NX')
redis.call('SET', key('ranking', viewer .. '\t' .. digest), order, 'PX', lifetime)
redis.call('ZADD', index, digits(server_time()), digest)
redis.call('PEXPIRE', index, lifetime)
for _, oldest in ipairs(redis.call('ZRANGE', index, 0, -most - 1)) do
  if oldest ~= digest then
    redis.call('DEL', key('ranking', viewer .. '\t' .. oldest))
    redis.call('ZREM', index, oldest)
  end
end
return { 'ok' }
