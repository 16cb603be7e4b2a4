#!lua flags=no-writes
-- @effect repeatable
-- @include feed/shard, feed/call, feed/posts, feed/reads/visibility

-- Reads a new post for the store's subscribers, and says which of them may have it now. Runs in the author's shard.
--
-- Options: the post's `id`, `author` and `time`
-- ARGV[2..]  the subscribers
-- Reply: ok, those who follow the author and see the post, the post | missing, also if another post has the id by now
local ctx, options = Call.open(KEYS, ARGV)
local post = Posts.read(ctx, options.id)
if not Posts.stands(ctx, post) or post.author ~= options.author or post.time ~= options.time then
  return { 'missing' }
end
-- A block ends a follow, so followers need no judging for a post that is open to all.
local is_open, readers = Visibility.is_open(ctx, post), {}
for at, score in ipairs(redis.call('ZMSCORE', Shard.key(ctx, 'followers', post.author), unpack(ARGV, 2))) do
  if score and (is_open or Visibility.of(ctx, ARGV[at + 1]).sees(post)) then
    readers[#readers + 1] = ARGV[at + 1]
  end
end
return Posts.append(ctx, { 'ok', readers }, post)
