#!lua flags=allow-oom
-- @effect once
-- @include feed/context, feed/call, feed/events, feed/users

-- Makes `me` private or public, in `me`'s shard.
--
-- ARGV  the call (lib/call.lua), '1' for private
-- Reply: ok | unchanged
local has_events = Events.open(ctx, KEYS, ARGV)
if has_events then
  return has_events
end
local wanted = ARGV[2] == '1'
local early = Call.begin(Call.read(ctx, ARGV[1]))
if early or (Users.read(ctx, ctx.me).is_private or false) == wanted then
  return early or { 'unchanged' }
end
Events.emit(ctx, 'privacy.changed', 'userId', ctx.me, 'isPrivate', wanted)
if wanted then
  redis.call('HSET', key('user', ctx.me), 'private', '1')
else
  redis.call('HDEL', key('user', ctx.me), 'private')
end
return { 'ok' }
