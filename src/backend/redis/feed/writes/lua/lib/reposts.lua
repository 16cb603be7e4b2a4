-- @include feed/shard, feed/writes/listing

-- A repost is also on its user's timeline `reposts:<user>` in the post's shard, of which `reposted` is the index, and
-- in that shard's `all-reposts`.
local Reposts = {}

function Reposts.list(ctx, user, id, time)
  redis.call('ZADD', Shard.key(ctx, 'reposts', user), time, id)
  redis.call('ZADD', ctx.root .. 'reposted', 'GT', time, user)
  redis.call('ZADD', ctx.root .. 'all-reposts', time, id .. '\t' .. user)
end

function Reposts.unlist(ctx, user, id)
  Listing.take_off(ctx, 'reposts', 'reposted', user, id)
  redis.call('ZREM', ctx.root .. 'all-reposts', id .. '\t' .. user)
end

return Reposts
