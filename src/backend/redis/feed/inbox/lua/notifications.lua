#!lua flags=no-writes
-- @effect repeatable
-- @include time, feed/context, feed/call, feed/posts, feed/reads/merge, feed/reads/views, feed/reads/visibility
-- @include feed/inbox/groups

-- Reads this shard's part of a page of `me`'s notifications (lib/inbox.lua).
--
-- ARGV  the call (lib/call.lua), the window (lib/window.lua)
-- Reply: as in lib/merge.lua, with notifications
local MAX_ACTORS_SHOWN = 3
local early = Call.begin(Call.read(ctx, ARGV[1]))
if early then
  return early
end
local visibility = Visibility.of(ctx, ctx.me)

local page = merge_page({ timelines('inbox', { ctx.me }) }, Visibility.asking_ahead(ctx, function(reply, reader)
  local group = reader.id
  local type, post, deleted = open_group(visibility, group)
  if not type or Visibility.question(ctx) then
    return false
  end
  local actors, shown = key('actors', ctx.me .. '\t' .. group), {}
  for _, actor in ipairs(redis.call('ZREVRANGEBYSCORE', actors, '+inf', '(0', 'LIMIT', 0, MAX_ACTORS_SHOWN + deleted)) do
    shown[#shown + 1] = #shown < MAX_ACTORS_SHOWN and not ctx.gone[actor] and actor or nil
  end
  Views.append_values(reply, digits(reader.time), group, 'notification', type, redis.call('HGET', key('noticed', ctx.me), group))
  Views.append_values(reply, redis.call('ZSCORE', key('unread', ctx.me), group) and '1' or '0')
  Views.append_values(reply, digits(redis.call('ZCOUNT', actors, '(0', '+inf') - deleted))
  Views.append_people(ctx, reply, shown)
  Views.append_values(reply, post and '1' or '0')
  if post then
    Posts.append(ctx, reply, post, visibility.hides)
  end
  return true
end))
return Visibility.question(ctx) or page
