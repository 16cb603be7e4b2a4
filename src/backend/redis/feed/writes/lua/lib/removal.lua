-- @include feed/work, feed/users, feed/posts, feed/cleanup, feed/writes/listing, feed/writes/post-events

-- Every end of a post comes here. It leaves its lists and the counts above it at once. What refers to its generation
-- can no longer be seen, since every read goes through the post's record, and is left to cleanup tasks.
local Removal = {}

-- `cause` is that of the event `post.deleted`.
function Removal.remove(ctx, post, cause)
  local read = ctx.posts
  Posts.details(post)
  PostEvents.changed(ctx, 'post.deleted', post, nil, 'cause', cause)
  redis.call('DEL', Posts.key(ctx, post.id))
  Listing.remove(ctx, post)
  read[post.id] = false
  if post.expires_at then
    redis.call('ZREM', ctx.root .. 'expiries', post.id)
    redis.call('HDEL', ctx.root .. 'remains', post.id)
  end
  if post.generation then
    redis.call('ZREM', ctx.root .. 'generations', post.id)
    local parent_author = post.parent and post.parent_author or post.author
    Cleanup.add(ctx, 'post', post.generation, post.id, post.author, parent_author, unpack(Posts.mentions(ctx, post)))
  end
  if post.reservation then
    redis.call('ZADD', ctx.root .. 'unreleased', 0, post.id .. '\t' .. post.reservation)
    Cleanup.call_clearer(ctx)
  end
  Work.spend(ctx, 30)
end

-- Removes whatever lies under an id: the post if it is still stored, and otherwise what it left when it expired.
function Removal.remove_id(ctx, id, cause)
  local post = Posts.read(ctx, id)
  local remains = not post and redis.call('HGET', ctx.root .. 'remains', id)
  if post or remains then
    Removal.remove(ctx, post or Posts.parse(id, remains), post and cause or 'expired')
  end
end

-- Comes before a new post takes an id that no standing post has, so that it inherits nothing.
function Removal.free(ctx, id)
  local post = Posts.read(ctx, id)
  Removal.remove_id(ctx, id, post and (post.parent and 'parent' or Users.exists(ctx, post.author) and 'space' or 'user'))
end

return Removal
