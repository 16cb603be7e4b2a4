-- @include feed/shard, feed/posts, feed/writes/storing

-- Changes posts' records (lib/posts.lua).
local Records = {}

-- Stores a post that has been read and changed, or a new one.
function Records.save(ctx, post)
  Storing.save(ctx, Posts.details(post))
end

-- All that refers to a post names its *generation*, so none of it passes to a later post with the same id. That is a
-- stamp and the shard's tag, since a notification's id has it, and must differ from those of all shards.
-- This gives a post one, and leaves the saving to the caller.
function Records.start_generation(ctx, post)
  local stamp = Shard.stamp(ctx)
  post.generation = stamp .. '-' .. ctx.root:match('{(%d+)}:$')
  post.counts = { reactions = '{}', replies = '0', reposts = '0', thread = '0' }
  redis.call('ZADD', ctx.root .. 'generations', stamp, post.id)
end

-- Comes before anything refers to a stored post.
function Records.generation_of(ctx, post)
  if not post.generation then
    Records.start_generation(ctx, post)
    Records.save(ctx, post)
  end
  return post.generation
end

return Records
