#!lua
-- @effect once
-- @include time, feed/context, feed/call, feed/events, feed/users, feed/relationships, feed/reads/visibility
-- @include feed/inbox/alerts, feed/inbox/inbox, feed/writes/follows

-- Follows a user, or asks to if they are private, in that user's shard. An import's call is always a request.
--
-- ARGV  the call (lib/call.lua), user, time or ''
-- Reply: ok or unchanged, 'following' or 'requested' | refused, rule | no_user, id
local has_events = Events.open(ctx, KEYS, ARGV)
if has_events then
  return has_events
end
local DAY_MS = 86400000
local user, time = ARGV[2], ARGV[3] ~= '' and ARGV[3] or digits(server_time())
local early = Call.begin(Call.read(ctx, ARGV[1]))
if early then
  return early
elseif not user_exists(user) or not Visibility.finds(ctx, user) then
  return { 'no_user', user }
elseif Relationships.is_blocked(ctx, ctx.me, user) then
  return { 'refused', 'blocked' }
elseif Relationships.follows(ctx, ctx.me, user) then
  return { 'unchanged', 'following' }
end

if not ctx.is_trusted and not Users.read(ctx, user).is_private then
  Call.admit(ctx)
  start_follow(ctx.me, user)
  -- One who has followed before goes back to that day's group, and so does not alert again.
  Alerts.send(ctx, user, Inbox.groups_with(ctx, user, ctx.me, 'follow')[1] or 'follow:' .. digits(math.floor(time / DAY_MS)), time)
  return { 'ok', 'following' }
elseif redis.call('ZSCORE', key('requests', user), ctx.me) then
  return { 'unchanged', 'requested' }
end
Events.emit(ctx, 'follow.requested', 'followerId', ctx.me, 'followeeId', user)
Call.admit(ctx)
redis.call('ZADD', key('requests', user), time, ctx.me)
redis.call('ZADD', key('requested', ctx.me), time, user)
-- Each request needs a decision of its own, so it is news whatever became of an earlier one.
Inbox.drop_group(ctx, user, 'follow_request:' .. ctx.me)
Alerts.send(ctx, user, 'follow_request:' .. ctx.me, time)
return { 'ok', 'requested' }
