#!lua
-- @effect repeatable
-- @include time, feed/shard, feed/users

-- Keeps the order of a ranking for its later pages, in its viewer's shard. A viewer's oldest go when they have too many.
--
-- ARGV  viewer, or '' for all visitors; the order's digest; the order; how long to keep it in ms; how many to keep
-- Reply: ok
local ctx = Shard.open(KEYS)
local viewer, digest, order, lifetime, max = unpack(ARGV)
local index = Shard.key(ctx, 'rankings', viewer)
if viewer ~= '' and not Users.exists(ctx, viewer) then
  return { 'no_user', viewer }
end
redis.call('SET', ctx.root .. 'stamp', '0', 'NX')
redis.call('SET', Shard.key(ctx, 'ranking', viewer .. '\t' .. digest), order, 'PX', lifetime)
redis.call('ZADD', index, digits(Shard.now(ctx)), digest)
redis.call('PEXPIRE', index, lifetime)
for _, oldest in ipairs(redis.call('ZRANGE', index, 0, -max - 1)) do
  if oldest ~= digest then
    redis.call('DEL', Shard.key(ctx, 'ranking', viewer .. '\t' .. oldest))
    redis.call('ZREM', index, oldest)
  end
end
return { 'ok' }
