#!lua flags=allow-oom
-- @effect once
-- @include feed/call, feed/events, feed/reads/visibility, feed/writes/follows

-- Ends a follow between `me` and another user, in the followee's shard. A viewer who follows also withdraws a request.
--
-- Options  user; isFollower, if it is the other user who follows
-- Reply    ok | unchanged | no_user, id
local ctx, options = Call.open(KEYS, ARGV)
local me, user = ctx.me, options.user
local early = Events.open(ctx, KEYS, ARGV) or Call.begin(ctx, { user })
  or not Visibility.finds(ctx, user) and { 'no_user', user }
if early then
  return early
elseif options.isFollower then
  return { Follows.stop(ctx, user, me) and 'ok' or 'unchanged' }
end
local is_changed = Follows.stop(ctx, me, user)
  or not ctx.is_trusted and Follows.end_request(ctx, me, user, 'follow.withdrawn')
return { is_changed and 'ok' or 'unchanged' }
