#!lua
-- @effect once
-- @include time, feed/events, feed/viewer/call, feed/viewer/on-post, feed/viewer/alerts, feed/viewer/lives
-- @include feed/viewer/kinds, feed/viewer/marks, feed/viewer/views

-- Adds a reaction.
--
-- ARGV  as in lib/on-post.lua, then the kind's key, the time or '', and the kind's spelling (lib/kinds.lua)
-- Reply: ok or unchanged, the view | refused, rule | missing | elsewhere, reservation
local MAX_KINDS = 64
local kind_key, time = ARGV[4], ARGV[5] ~= '' and ARGV[5] or digits(server_time())
local early, post, sight = begin_on_post()
if early then
  return early
end
local kind = kind_on(post.life, kind_key, ARGV[6])
if has_mark(me, post.life, kind) then
  return append_view({ 'unchanged' }, sight, post)
end
local other_kinds = 0
for other in pairs(post.life and reaction_counts(post.life) or {}) do
  other_kinds = other_kinds + (other == kind and 0 or 1)
end
if other_kinds >= MAX_KINDS then
  return { 'refused', 'kinds' }
end
local question = ask_before_alerts({ post.author }, post)
if question then
  return question
end

emit('reacted', 'userId', me, 'postId', post.id, 'authorId', post.author, 'kind', kind)
admit()
add_mark(me, give_life(post), kind, time)
keep_spelling(post.life, kind_key, kind)
alert(post.author, 'reaction:' .. post.life, time, post)
return append_view({ 'ok' }, sight, post)
