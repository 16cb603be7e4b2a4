#!lua flags=no-writes
-- @effect repeatable
-- @include feed/shard, feed/posts, feed/reactions

-- Names the first reposters of a post in this shard.
--
-- ARGV  the post's id, how many
-- Reply: ok, then the users
local ctx = Shard.open(KEYS)
local post = Posts.read(ctx, ARGV[1])
local key = post and post.generation and Reactions.reactors_key(ctx, post, '')
return { 'ok', unpack(key and redis.call('ZRANGE', key, 0, ARGV[2] - 1) or {}) }
