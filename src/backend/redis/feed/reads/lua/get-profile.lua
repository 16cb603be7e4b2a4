#!lua flags=no-writes
-- @effect repeatable
-- @include feed/context, feed/call, feed/users, feed/relationships, feed/reads/visibility

-- Reads a user as a viewer sees them, in the user's shard.
--
-- ARGV  the call (lib/call.lua), user
-- Reply: ok, the user, then '1' or '0' for: private, followed, requested, muted, blocked | missing
local user, reply = ARGV[2], { 'ok' }
local early = Call.begin(Call.read(ctx, ARGV[1]))
if early then
  return early
elseif not Users.append(ctx, reply, user) or not Visibility.finds(ctx, user) then
  return { 'missing' }
end
local function flag(is_set)
  reply[#reply + 1] = is_set and '1' or '0'
end
flag(Users.read(ctx, user).is_private)
flag(Relationships.follows(ctx, ctx.me, user))
flag(ctx.me and redis.call('ZSCORE', key('requests', user), ctx.me))
flag(Visibility.of(ctx, ctx.me).mutes(user))
flag(ctx.me and redis.call('ZSCORE', key('blocking', ctx.me), user))
return reply
