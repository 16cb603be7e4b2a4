#!lua flags=allow-oom
-- @effect once
-- @include feed/events, feed/viewer/call, feed/viewer/on-post, feed/viewer/inbox, feed/viewer/marks, feed/viewer/views
-- @include feed/viewer/kinds

-- Takes a reaction back. The user stays in the post's notification while they hold another kind.
--
-- ARGV  as in lib/on-post.lua, then the kind's key
-- Reply: ok or unchanged, the view if `me` may see the post | missing | elsewhere, reservation
local early, post, sight = begin_on_post()
if not post then
  return early
end
local kind = kind_on(post.life, ARGV[4])
if not has_mark(me, post.life, kind) then
  return early or append_view({ 'unchanged' }, sight, post)
end

emit('unreacted', 'userId', me, 'postId', post.id, 'authorId', post.author, 'kind', kind)
remove_mark(me, post.life, kind)
if #marks_on(post.life, me) == (has_mark(me, post.life, '') and 1 or 0) then
  take_out(post.author, 'reaction:' .. post.life, me)
end
return early and { 'ok' } or append_view({ 'ok' }, sight, post)
