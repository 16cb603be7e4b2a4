#!lua flags=allow-oom
-- @effect once
-- @include feed/context, feed/call, feed/events, feed/reads/visibility, feed/writes/follows

-- Ends a follow or decides a request between `me` and another user, in the followee's shard.
--
-- ARGV  the call (lib/call.lua), the other user, one of the verbs below
-- Reply: ok | unchanged | no_user, id
local has_events = Events.open(ctx, KEYS, ARGV)
if has_events then
  return has_events
end
local user = ARGV[2]
local VERBS = {
  unfollow = function()
    return end_follow(ctx.me, user) or end_request(ctx.me, user, 'follow.withdrawn')
  end,
  removeFollower = function()
    return end_follow(user, ctx.me)
  end,
  accept = function()
    return redis.call('ZSCORE', key('requests', ctx.me), user) and start_follow(user, ctx.me)
  end,
  reject = function()
    return end_request(user, ctx.me, 'follow.rejected')
  end,
}
return Call.begin(Call.read(ctx, ARGV[1]), { user })
  or not Visibility.finds(ctx, user) and { 'no_user', user }
  or { VERBS[ARGV[3]]() and 'ok' or 'unchanged' }
