#!lua flags=allow-oom
-- @effect once
-- @include feed/shard, feed/call, feed/events

-- Marks groups in this shard's part of `me`'s inbox as read, whether or not they are hidden (lib/groups.lua).
--
-- Options: `upTo`, a stamp or 'inf'; or `ids`, the groups' names
-- Reply: ok | unchanged
local ctx, options = Call.open(KEYS, ARGV)
local early = Events.open(ctx, KEYS, ARGV) or Call.begin(ctx)
if early then
  return early
end
local unread, groups = Shard.key(ctx, 'unread', ctx.me), {}
if options.upTo then
  groups = redis.call('ZRANGEBYSCORE', unread, '-' .. options.upTo, '+' .. options.upTo)
elseif options.ids[1] then
  for at, stamp in ipairs(redis.call('ZMSCORE', unread, unpack(options.ids))) do
    groups[#groups + 1] = stamp and options.ids[at] or nil
  end
end
if not groups[1] then
  return { 'unchanged' }
end
Events.emit(ctx, 'notifications.read', 'userId', ctx.me)
redis.call('ZREM', unread, unpack(groups))
if redis.call('EXISTS', unread) == 0 then
  redis.call('DEL', Shard.key(ctx, 'depends', ctx.me))
end
return { 'ok' }
