-- @include feed/shard, feed/posts

-- Writes posts' records (lib/posts.lua).
--
-- The server expires a post by itself, and tells nobody. So `expiries` has the id of each post that will expire, by
-- when, and the hash `remains` has its record without the content, from which the clearer removes what it leaves.
local Records = {}

-- Stores a post as its table has it. A new one needs only the fields that apply, and `content`.
function Records.save(ctx, post)
  Posts.details(post)
  local head = post.author .. '\1' .. post.time .. '\1' .. (post.generation or '')
    .. '\1' .. (post.parent or '') .. '\1' .. (post.parent_generation or '')
    .. '\1' .. (post.space or post.audience or '') .. '\1' .. (post.hidden or '') .. '\1' .. (post.reservation or '')
    .. '\1' .. (post.expires_at or '') .. '\1' .. (post.mentions or '')
    .. '\1' .. (post.edited_at or '') .. '\1' .. (post.parent_author or '')
    .. '\1' .. (post.keys ~= post.topics and post.keys or '') .. '\1' .. (post.topics or '') .. '\1'
  post.record, ctx.posts[post.id] = head .. post.content, post
  if post.expires_at then
    redis.call('SET', Posts.key(ctx, post.id), post.record, 'PXAT', post.expires_at)
    redis.call('ZADD', ctx.root .. 'expiries', post.expires_at, post.id)
    redis.call('HSET', ctx.root .. 'remains', post.id, head)
  else
    redis.call('SET', Posts.key(ctx, post.id), post.record)
  end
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
