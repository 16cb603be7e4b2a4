#!lua flags=allow-oom
-- @effect once
-- @include feed/shard, feed/call, feed/events, feed/writes/copies

-- Switches a type of notification off or on again, in `me`'s shard.
--
-- Options  type; isOn, to silence it
-- Reply    ok | unchanged
local ctx, options = Call.open(KEYS, ARGV)
local me = ctx.me
local early = Events.open(ctx, KEYS, ARGV) or Call.begin(ctx)
  or (redis.call('ZSCORE', Shard.key(ctx, 'silenced', me), options.type) ~= false) == options.isOn and { 'unchanged' }
if early then
  return early
end
Events.emit(ctx, 'notifications.set', 'userId', me)
return Copies.commit(ctx, { kind = 'silence', user = me, subject = options.type, value = options.isOn or nil }, { me })
