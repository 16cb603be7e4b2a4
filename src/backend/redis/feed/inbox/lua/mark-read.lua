#!lua flags=allow-oom
-- @effect once
-- @include feed/context, feed/call, feed/events

-- Marks the groups in this shard's part of `me`'s inbox as read, up to a stamp.
--
-- ARGV  the call (lib/call.lua), the stamp or '+inf'
-- Reply: ok | unchanged
local has_events = Events.open(ctx, KEYS, ARGV)
if has_events then
  return has_events
end
local early = Call.begin(Call.read(ctx, ARGV[1]))
if early or redis.call('ZCOUNT', key('unread', ctx.me), '-inf', ARGV[2]) == 0 then
  return early or { 'unchanged' }
end
Events.emit(ctx, 'notifications.read', 'userId', ctx.me)
redis.call('ZREMRANGEBYSCORE', key('unread', ctx.me), '-inf', ARGV[2])
return { 'ok' }
