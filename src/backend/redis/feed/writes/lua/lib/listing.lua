-- @include time, feed/shard, feed/work, feed/posts, feed/counts, feed/writes/storing

-- Puts posts into the lists that they belong in, and takes them out.
--
-- A *timeline* is a sorted set of ids by time. An *index* has the owners of one kind of timeline, each scored by an
-- upper bound on the times in theirs. A bound may be too high, as when a post has expired, but is never too low.
local Listing = {}

-- Takes an id off a timeline, and lowers its owner's entry in the index to what is left.
function Listing.take_off(ctx, kind, index, owner, id)
  local timeline = Shard.key(ctx, kind, owner)
  redis.call('ZREM', timeline, id)
  local top = redis.call('ZREVRANGE', timeline, 0, 0, 'WITHSCORES')
  if top[1] then
    redis.call('ZADD', ctx.root .. index, 'XX', top[2], owner)
  else
    redis.call('ZREM', ctx.root .. index, owner)
  end
end

-- Adds a reply and all beneath it to the counts above it or, for the `sign` -1, takes them out. A hidden post counts
-- what is beneath it, but passes nothing up.
function Listing.count(ctx, reply, sign)
  local weight, above = Counts.weight(ctx, reply), Posts.parent_of(ctx, reply)
  if above and weight > 0 then
    redis.call('HINCRBY', Shard.key(ctx, 'counts', above.generation), 'replies', sign)
  end
  while above and weight > 0 do
    redis.call('HINCRBY', Shard.key(ctx, 'counts', above.generation), 'thread', digits(sign * weight))
    Work.spend(ctx, 3)
    above.counts = nil
    above = above.parent and not above.hidden and Posts.parent_of(ctx, above)
  end
end

function Listing.join_topics(ctx, post)
  for _, topic in ipairs(Posts.topic_keys(ctx, post)) do
    redis.call('ZADD', Shard.key(ctx, 'topic', topic), post.time, post.id)
  end
end

function Listing.leave_topics(ctx, post)
  for _, topic in ipairs(Posts.topic_keys(ctx, post)) do
    redis.call('ZREM', Shard.key(ctx, 'topic', topic), post.id)
  end
end

-- For a post that has just been saved.
function Listing.add(ctx, post)
  if post.parent then
    redis.call('ZADD', Shard.key(ctx, 'replies', post.parent_generation), post.time, post.id)
    redis.call('ZADD', Shard.key(ctx, 'replies-by', post.author), post.time, post.id)
    return Listing.count(ctx, post, 1)
  end
  Storing.list(ctx, post.author, { post })
  if post.topics then
    Listing.join_topics(ctx, post)
  end
  if post.space then
    redis.call('ZADD', Shard.key(ctx, 'space-posts', post.space), post.time, post.id)
    redis.call('ZADD', ctx.root .. 'space-newest', 'GT', post.time, post.space)
  end
end

function Listing.remove(ctx, post)
  if post.parent then
    redis.call('ZREM', Shard.key(ctx, 'replies', post.parent_generation), post.id)
    redis.call('ZREM', Shard.key(ctx, 'replies-by', post.author), post.id)
    return Listing.count(ctx, post, -1)
  end
  Listing.take_off(ctx, 'posts', 'newest', post.author, post.id)
  redis.call('ZREM', ctx.root .. 'all-posts', post.id .. '\t' .. post.author)
  Listing.leave_topics(ctx, post)
  if post.space then
    Listing.take_off(ctx, 'space-posts', 'space-newest', post.space, post.id)
  end
end

return Listing
