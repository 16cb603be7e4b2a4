#!lua flags=allow-oom
-- @effect once
-- @include time, feed/shard, feed/call, feed/events, feed/reads/visibility, feed/writes/copies

-- Starts or ends a mute, in `me`'s shard. An import leaves one that is there alone.
--
-- Options  user; isOn; for a mute that ends, its length or its endsAt
-- Reply    ok | unchanged | no_user, id
local FOREVER = 8.64e15
local ctx, options = Call.open(KEYS, ARGV)
local me, user = ctx.me, options.user
local early = Events.open(ctx, KEYS, ARGV) or Call.begin(ctx, { user })
  or not (Call.generation_of(ctx, user) and (not options.isOn or Visibility.finds(ctx, user))) and { 'no_user', user }
if early then
  return early
end

local held = tonumber(redis.call('ZSCORE', Shard.key(ctx, 'muting', me), user))
held = held and held > Shard.now(ctx) and held or nil
local ends = options.endsAt or options.length and math.min(Shard.now(ctx) + options.length, FOREVER)
local wanted = options.isOn and (ends or FOREVER) or nil
if held == wanted or (held and ctx.is_trusted) then
  return { 'unchanged' }
end
Events.emit(ctx, wanted and 'muted' or 'unmuted', 'userId', me, 'otherId', user, 'until', ends)
return Copies.commit(ctx, { kind = 'mute', user = me, subject = user, value = wanted and digits(wanted) }, { me, user })
