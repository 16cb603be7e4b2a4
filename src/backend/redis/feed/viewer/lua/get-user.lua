#!lua flags=no-writes
-- @effect repeatable
-- @include feed/shard, feed/users, feed/viewer/call, feed/viewer/sight, feed/viewer/privacy

-- Reads a user as a viewer sees them, in the user's shard.
--
-- ARGV  the call (lib/call.lua), user
-- Reply: ok, the user, then '1' or '0' for: private, followed, requested, muted, blocked | missing
local user, reply = ARGV[2], { 'ok' }
local early = begin(ARGV[1])
if early then
  return early
elseif not append_user(reply, user) or not is_found(user) then
  return { 'missing' }
end
local function flag(is_set)
  reply[#reply + 1] = is_set and '1' or '0'
end
flag(is_private(user))
flag(follows(me, user))
flag(me and redis.call('ZSCORE', key('requests', user), me))
flag(sight_of(me).mutes(user))
flag(me and redis.call('ZSCORE', key('blocking', me), user))
return reply
