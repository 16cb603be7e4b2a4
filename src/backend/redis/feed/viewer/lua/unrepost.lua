#!lua flags=allow-oom
-- @effect once
-- @include feed/events, feed/viewer/call, feed/viewer/on-post, feed/viewer/inbox, feed/viewer/marks, feed/viewer/views

-- Takes a repost back.
--
-- ARGV  as in lib/on-post.lua
-- Reply: ok or unchanged, the view if `me` may see the post | missing | elsewhere, reservation
local early, post, sight = begin_on_post()
if not post then
  return early
elseif not has_mark(me, post.life, '') then
  return early or append_view({ 'unchanged' }, sight, post)
end

emit('unreposted', 'userId', me, 'postId', post.id, 'authorId', post.author)
remove_mark(me, post.life, '')
unlist_repost(me, post.id)
take_out(post.author, 'repost:' .. post.life, me)
return early and { 'ok' } or append_view({ 'ok' }, sight, post)
