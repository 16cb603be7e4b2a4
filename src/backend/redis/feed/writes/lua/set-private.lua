#!lua flags=allow-oom
-- @effect once
-- @include feed/call, feed/events, feed/users, feed/writes/copies

-- Makes `me` private or public, in `me`'s shard.
--
-- Options  isOn
-- Reply    ok | unchanged
local ctx, options = Call.open(KEYS, ARGV)
local me = ctx.me
local early = Events.open(ctx, KEYS, ARGV) or Call.begin(ctx)
  or not Users.read(ctx, me).is_private == not options.isOn and { 'unchanged' }
if early then
  return early
end
Events.emit(ctx, 'privacy.changed', 'userId', me, 'isPrivate', options.isOn)
if options.isOn then
  redis.call('HSET', Users.key(ctx, me), 'private', '1')
else
  redis.call('HDEL', Users.key(ctx, me), 'private')
end
return Copies.commit(ctx, { kind = 'privacy', user = me }, { me })
