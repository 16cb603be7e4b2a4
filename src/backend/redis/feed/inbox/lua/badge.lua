#!lua flags=no-writes
-- @effect repeatable
-- @include feed/context, feed/call, feed/reads/visibility, feed/inbox/groups

-- Counts the unread groups in this shard's part of `me`'s inbox (lib/inbox.lua).
--
-- ARGV  the call (lib/call.lua), '1' to list the stamps
-- Reply: ok, unread groups, all groups, a stamp that is not below any of theirs, then the stamp of each
local early = Call.begin(Call.read(ctx, ARGV[1]))
if early then
  return early
end
local visibility, inbox, unread = Visibility.of(ctx, ctx.me), key('inbox', ctx.me), 0
for _, group in ipairs(redis.call('ZRANGE', key('unread', ctx.me), 0, -1)) do
  unread = unread + (open_group(visibility, group) and 1 or 0)
end
local rows = redis.call('ZRANGE', inbox, ARGV[2] == '1' and 0 or -1, -1, 'WITHSCORES')
local function stamp(at)
  return string.format('%.0f', rows[at] or 0)
end
local reply = { 'ok', tostring(unread), tostring(redis.call('ZCARD', inbox)), stamp(#rows) }
for at = 2, #rows, 2 do
  reply[#reply + 1] = stamp(at)
end
return Visibility.question(ctx) or reply
