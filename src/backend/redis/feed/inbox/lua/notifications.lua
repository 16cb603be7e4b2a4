#!lua flags=no-writes,allow-cross-slot-keys
-- @effect repeatable
-- @include time, feed/shard, feed/posts, feed/reads/merge, feed/reads/round, feed/reads/sources, feed/reads/views
-- @include feed/reads/visibility
-- @include feed/inbox/groups

-- Reads this shard's part of a page of `me`'s notifications (lib/inbox.lua).
--
-- ARGV  the call (lib/call.lua), the window (lib/window.lua)
-- Reply: as in lib/merge.lua, with notifications
local MAX_ACTORS_SHOWN = 3
local first, options, early = Round.open(KEYS, ARGV)
local sources = {}
for at, shard in ipairs(first.shards) do
  sources[at] = Sources.timeline(shard, Shard.key(shard, 'inbox', first.me))
end
return early or Merge.page(first, options.window, sources, function(reply, entry)
  local shard, group, me = entry.ctx, entry.id, first.me
  local visibility = Visibility.of(shard, me)
  local type, post, deleted = open_group(visibility, group)
  if not type then
    return false
  end
  local actors, shown, n = Shard.key(shard, 'actors', me .. '\t' .. group), {}, #reply
  for _, actor in ipairs(redis.call('ZREVRANGEBYSCORE', actors, '+inf', '(0', 'LIMIT', 0, MAX_ACTORS_SHOWN + deleted)) do
    shown[#shown + 1] = #shown < MAX_ACTORS_SHOWN and not shard.gone[actor] and actor or nil
  end
  reply[n + 1], reply[n + 2] = type, redis.call('HGET', Shard.key(shard, 'noticed', me), group)
  reply[n + 3] = redis.call('ZSCORE', Shard.key(shard, 'unread', me), group) and '1' or '0'
  reply[n + 4] = digits(redis.call('ZCOUNT', actors, '(0', '+inf') - deleted)
  Views.append_people(shard, reply, shown)
  reply[#reply + 1] = post and '1' or '0'
  return not post or Posts.append(shard, reply, post, visibility.hides)
end)
