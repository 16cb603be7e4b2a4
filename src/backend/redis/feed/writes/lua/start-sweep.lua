#!lua flags=allow-oom
-- @effect repeatable
-- @include feed/shard

-- Starts a sweep, in the deleted user's shard. The user's hash decides whether one is due, and the lists are set
-- right by it: a deletion that met a migration's fence (migrations/lua/fence.lua) has changed only the hash.
--
-- ARGV   id
-- Reply  ok, the handle's key, the generation, the token of the handle's reservation | missing, once the sweep is over
local ctx, id = Shard.open(KEYS), ARGV[1]
local user = redis.call('HMGET', Shard.key(ctx, 'deleted', id), 'handle', 'life', 'claim')
if not user[1] then
  redis.call('SREM', ctx.root .. 'unswept', id)
  return { 'missing' }
end
redis.call('SADD', ctx.root .. 'unswept', id)
redis.call('ZREM', ctx.root .. 'users', id)
redis.call('ZREM', ctx.root .. 'newest', id)
return { 'ok', user[1], user[2], user[3] or user[2] }
