#!lua flags=allow-oom
-- @effect once
-- @include feed/call, feed/events, feed/users, feed/writes/copies

-- Suspends `me` or lifts that, in `me`'s shard. The call is trusted.
--
-- Options  isOn
-- Reply    ok | unchanged | no_user, id
local ctx, options = Call.open(KEYS, ARGV)
local me = ctx.me
local early = Events.open(ctx, KEYS, ARGV) or Call.begin(ctx)
  or Users.is_suspended(ctx, me) == options.isOn and { 'unchanged' }
if early then
  return early
end
Events.emit(ctx, options.isOn and 'user.suspended' or 'user.unsuspended', 'userId', me)
return Copies.commit(ctx, { kind = 'suspension', user = me, value = options.isOn or nil }, { me })
