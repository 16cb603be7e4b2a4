#!lua flags=allow-oom
-- @effect once
-- @include feed/shard, feed/call, feed/events, feed/writes/copies

-- Starts or ends a block, in `me`'s shard. Being blocked stops nobody from blocking back, or from ending their own.
--
-- Options  user; isOn
-- Reply    ok | unchanged | no_user, id
local ctx, options = Call.open(KEYS, ARGV)
local me, user = ctx.me, options.user
local early = Events.open(ctx, KEYS, ARGV) or Call.begin(ctx, { user })
  or not Call.generation_of(ctx, user) and { 'no_user', user }
  or not redis.call('ZSCORE', Shard.key(ctx, 'blocking', me), user) == not options.isOn and { 'unchanged' }
if early then
  return early
end
Events.emit(ctx, options.isOn and 'blocked' or 'unblocked', 'userId', me, 'otherId', user)
return Copies.commit(ctx, { kind = 'block', user = me, subject = user, value = options.isOn and '0' or nil }, { me, user })
