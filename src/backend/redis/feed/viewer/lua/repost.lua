#!lua
-- @effect once
-- @include time, feed/shard, feed/events, feed/viewer/call, feed/viewer/on-post
-- @include feed/viewer/alerts, feed/viewer/lives, feed/viewer/marks, feed/viewer/views, feed/viewer/privacy

-- Adds a repost. With several shards, enrol-reposter.lua has run before it.
--
-- ARGV  as in lib/on-post.lua, then the time or ''
-- Reply: ok or unchanged, the view | refused, rule | missing | elsewhere, reservation
local time = ARGV[4] ~= '' and ARGV[4] or digits(server_time())
local early, post, sight = begin_on_post()
if early then
  return early
elseif has_mark(me, post.life, '') then
  return append_view({ 'unchanged' }, sight, post)
elseif post.parent then
  return { 'refused', 'repost_reply' }
elseif not is_trusted and is_private(post.author) then
  return { 'refused', 'repost_private' }
end

emit('reposted', 'userId', me, 'postId', post.id, 'authorId', post.author)
admit()
add_mark(me, give_life(post), '', time)
redis.call('ZADD', key('reposts', me), time, post.id)
redis.call('ZADD', reposted, 'GT', time, me)
alert(post.author, 'repost:' .. post.life, time, post)
return append_view({ 'ok' }, sight, post)
