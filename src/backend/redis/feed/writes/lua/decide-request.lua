#!lua flags=allow-oom
-- @effect once
-- @include time, feed/shard, feed/call, feed/events, feed/reads/visibility, feed/inbox/alerts, feed/writes/follows

-- Accepts or rejects a request to follow `me`, in `me`'s shard.
--
-- Options  user; isAccepted
-- Reply    ok | unchanged | no_user, id
local ctx, options = Call.open(KEYS, ARGV)
local me, user = ctx.me, options.user
local early = Events.open(ctx, KEYS, ARGV) or Call.begin(ctx, { user })
  or not Visibility.finds(ctx, user) and { 'no_user', user }
  or not Follows.is_requested(ctx, user, me) and { 'unchanged' }
if early then
  return early
elseif options.isAccepted then
  Follows.start(ctx, user, me, digits(Shard.now(ctx)))
  Alerts.send(ctx, user, 'follow_accepted:' .. me, digits(Shard.now(ctx)))
else
  Follows.end_request(ctx, user, me, 'follow.rejected')
end
return { 'ok' }
