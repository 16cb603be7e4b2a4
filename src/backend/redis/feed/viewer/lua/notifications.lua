#!lua flags=no-writes
-- @effect repeatable
-- @include time, feed/shard, feed/merge, feed/viewer/call, feed/viewer/sight, feed/viewer/groups, feed/viewer/views
-- @include feed/viewer/privacy

-- Reads this shard's part of a page of `me`'s notifications (lib/inbox.lua).
--
-- ARGV  the call (lib/call.lua), the window (lib/window.lua)
-- Reply: as in lib/merge.lua, with notifications
local MAX_ACTORS_SHOWN = 3
local early = begin(ARGV[1])
if early then
  return early
end
local sight = sight_of(me)

local page = merge_page({ timelines('inbox', { me }) }, asking_ahead(function(reply, reader)
  local group = reader.id
  local type, post, deleted = open_group(sight, group)
  if not type or privacy_question() then
    return false
  end
  local actors, shown = key('actors', me .. '\t' .. group), {}
  for _, actor in ipairs(redis.call('ZREVRANGEBYSCORE', actors, '+inf', '(0', 'LIMIT', 0, MAX_ACTORS_SHOWN + deleted)) do
    shown[#shown + 1] = #shown < MAX_ACTORS_SHOWN and not gone[actor] and actor or nil
  end
  append(reply, digits(reader.time), group, 'notification', type, redis.call('HGET', key('noticed', me), group))
  append(reply, redis.call('ZSCORE', key('unread', me), group) and '1' or '0')
  append(reply, digits(redis.call('ZCOUNT', actors, '(0', '+inf') - deleted))
  append_people(reply, shown)
  append(reply, post and '1' or '0')
  if post then
    append_seen_post(reply, sight, post)
  end
  return true
end))
return privacy_question() or page
