#!lua
-- @effect once
-- @include feed/shard, feed/posts, feed/writes/handles

-- Reserves a handle or a post id, in the name's shard, for an owner who lives in another.
--
-- ARGV   'handle' or 'claim' (a post id), name, reservation
-- Reply  ok | taken | reserved, the reservation that is in the way
local ctx, kind, name, reservation = Shard.open(KEYS), unpack(ARGV)
local key = Shard.key(ctx, kind, name)
if kind == 'claim' and Posts.stands(ctx, Posts.read(ctx, name)) then
  return { 'taken' }
elseif redis.call('SETNX', key, reservation) == 1 then
  return { 'ok' }
end
return kind == 'handle' and Handles.in_the_way(ctx, name) or { 'reserved', redis.call('GET', key) }
