#!lua flags=no-writes
-- @effect repeatable
-- @include feed/shard, feed/posts, feed/reactions

-- Names the ways by which a user's newest posts come into homes, other than by following the user.
--
-- ARGV  the user, whose shard this is
-- Reply: ok, the topics' keys, the spaces' ids, the first reposters of each post
local MAX_POSTS, MAX_REPOSTERS = 100, 100
local ctx, topics, spaces, reposters = Shard.open(KEYS), {}, {}, {}

local function add_all(list, more)
  for _, each in ipairs(more) do
    list[#list + 1] = each
  end
end

for _, id in ipairs(redis.call('ZREVRANGE', Shard.key(ctx, 'posts', ARGV[1]), 0, MAX_POSTS - 1)) do
  local post = Posts.read(ctx, id)
  if post then
    add_all(topics, Posts.topic_keys(ctx, post))
    add_all(spaces, { post.space and post.space:match('[^\t]*') or nil })
  end
  if post and post.generation then
    add_all(reposters, redis.call('ZRANGE', Reactions.reactors_key(ctx, post, ''), 0, MAX_REPOSTERS - 1))
  end
end
return { 'ok', topics, spaces, reposters }
