#!lua flags=no-writes
-- @effect repeatable
-- @include feed/shard, feed/posts

-- Reads a post.
--
-- ARGV  id, reservation or '' (lib/posts.lua)
-- Reply: ok, the post (lib/posts.lua) | missing | elsewhere, reservation
local id, reservation = unpack(ARGV)
local ctx = Shard.open(KEYS)
local post, absence = Posts.find(ctx, id, reservation)
return post and Posts.append(ctx, { 'ok' }, post) or absence
