#!lua
-- @effect once
-- @include time, feed/shard, feed/call, feed/events, feed/users, feed/relationships, feed/reads/visibility
-- @include feed/inbox/alerts, feed/inbox/inbox, feed/writes/follows

-- Follows a user, or asks to if their consent is needed, in that user's shard.
--
-- Options  user; now, if it is given; isUndated; isRequest, to ask in any case
-- Reply    ok or unchanged, then '1' if a request is waiting | refused, rule | no_user, id
local DAY_MS = 86400000
local ctx, options = Call.open(KEYS, ARGV)
local me, user = ctx.me, options.user
local early = Events.open(ctx, KEYS, ARGV) or Call.begin(ctx)
  or not (Users.exists(ctx, user) and (ctx.is_trusted or Visibility.finds(ctx, user))) and { 'no_user', user }
  or Relationships.is_blocked(ctx, me, user) and { 'refused', 'blocked' }
  or Relationships.follows(ctx, me, user) and { 'unchanged' }
if early then
  return early
end

local time = digits(options.now or options.isUndated and 0 or Shard.now(ctx))
if not options.isRequest and (ctx.is_trusted or not Users.read(ctx, user).is_private) then
  Follows.start(ctx, me, user, time)
  Call.admit(ctx)
  if not ctx.is_trusted then
    -- One who has followed before goes back to that day's group, and so does not alert again.
    local group = Inbox.groups_with(ctx, user, me, 'follow')[1] or 'follow:' .. digits(math.floor(time / DAY_MS))
    Alerts.send(ctx, user, group, time)
  end
  return { 'ok' }
elseif Follows.is_requested(ctx, me, user) then
  return { 'unchanged', '1' }
end
Events.emit(ctx, 'follow.requested', 'followerId', me, 'followeeId', user)
Call.admit(ctx)
Follows.set_halves(ctx, 'requested', 'requests', me, user, time)
-- Each request needs a decision of its own, so it is news whatever became of an earlier one.
Inbox.drop_group(ctx, user, 'follow_request:' .. me)
Alerts.send(ctx, user, 'follow_request:' .. me, time)
return { 'ok', '1' }
