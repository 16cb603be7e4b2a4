-- @include feed/shard, feed/context, feed/writes/clearing

-- All that gathers around a post is kept under its *generation*, so none of it passes to a later post with the same id. A
-- post gets one when something first does. The hash `generation:<generation>` has its counts, and outlasts the post with what
-- clean-up.lua needs to find the rest.
--
-- A generation is a stamp and the shard's tag. Two shards can make the same stamp, and a notification's id, which has the
-- generation in it, must tell it from those of all shards.

-- Takes a post from visibility.lua, and any more names and values for that hash.
local function give_life(post, ...)
  if not post.generation then
    post.generation = Shard.stamp(ctx) .. '-' .. root:match('{(%d+)}:$')
    local hash = key('post', post.id)
    redis.call('HSET', hash, 'life', post.generation)
    local claim = redis.call('HGET', hash, 'claim') or ''
    redis.call('HSET', key('life', post.generation), 'id', post.id, 'author', post.author, 'claim', claim, ...)
    redis.call('ZREM', expiring, expiring_entry(post.id, post.author, ''))
    track_expiry(post.id)
  end
  return post.generation
end
