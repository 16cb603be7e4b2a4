#!lua flags=no-writes
-- @effect repeatable
-- @include feed/shard, feed/users

-- Reads what keep-ranking.lua has kept.
--
-- ARGV  viewer or '', the order's digest
-- Reply: ok, the order | missing | no_user, id
local ctx = Shard.open(KEYS)
local viewer, digest = unpack(ARGV)
if viewer ~= '' and not Users.exists(ctx, viewer) then
  return { 'no_user', viewer }
end
local order = redis.call('GET', Shard.key(ctx, 'ranking', viewer .. '\t' .. digest))
return order and { 'ok', order } or { 'missing' }
