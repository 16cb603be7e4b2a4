#!lua flags=allow-oom
-- @effect repeatable
-- @include feed/context

-- Starts a sweep, in the deleted user's shard. The user's hash decides whether one is due, and the lists are set
-- right by it: a deletion that met a migration's fence (migrations/lua/fence.lua) has changed only the hash.
--
-- ARGV  id
-- Reply: ok, handle, generation, the token of the handle's reservation | missing, once the sweep is over
local id = ARGV[1]
local user = redis.call('HMGET', key('deleted', id), 'handle', 'life', 'claim')
if not user[1] then
  redis.call('SREM', deleting, id)
  return { 'missing' }
end
redis.call('SADD', deleting, id)
redis.call('ZREM', all_users, id)
redis.call('ZREM', newest, id)
return { 'ok', user[1], user[2], user[3] or user[2] }
