#!lua flags=no-writes
-- @effect repeatable
-- @include feed/context, feed/posts

-- Reads a new post for subscribers, together with which of them follow its author now. Runs in the author's shard.
--
-- ARGV  the post's id, author and time, then the subscribers' ids
-- Reply: ok, the followers among them, the post (lib/posts.lua) | missing, also if another post has the id by now
local id, author, time = ARGV[1], ARGV[2], ARGV[3]
local post = Posts.read(ctx, id)
if not Posts.stands(ctx, post) or post.author ~= author or post.time ~= time then
  return { 'missing' }
end
local followers = {}
for at, score in ipairs(redis.call('ZMSCORE', key('followers', author), unpack(ARGV, 4))) do
  if score then
    followers[#followers + 1] = ARGV[at + 3]
  end
end
return Posts.append(ctx, { 'ok', followers }, post)
