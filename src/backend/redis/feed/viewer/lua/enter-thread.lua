#!lua
-- @effect repeatable
-- @include feed/viewer/call, feed/viewer/sight, feed/viewer/lists, feed/viewer/on-post, feed/viewer/alerts

-- With several shards, comes before publish.lua, whose own steps cannot ask (lib/call.lua). Admits the author and
-- those who are mentioned to the shard of the thread, and asks who may see a reply (lib/privacy.lua).
--
-- ARGV  as in lib/on-post.lua, for the parent or with '' for a first post; then the mentions
-- Reply: ok, the author of the thread's first post | missing | elsewhere, reservation
local mentions = split(ARGV[4])
local early, post
if ARGV[2] == '' then
  early = begin(ARGV[1], mentions)
else
  early, post = begin_on_post(mentions)
end
if early then
  return early
end
admit()
if not post then
  return { 'ok', me }
end
local reply = { author = me, parent = post.id, parent_life = post.life }
return ask_before_alerts({ post.author, unpack(mentions) }, reply) or { 'ok', first_post_of(post).author }
