-- Reads how two users stand towards each other.
local Relationships = {}

-- Only the author's shard knows. `user` is nil for a visitor.
function Relationships.follows(ctx, user, author)
  return user and redis.call('ZSCORE', ctx.root .. 'following:' .. user, author)
end

-- Whether either has blocked the other. Every shard knows.
function Relationships.is_blocked(ctx, a, b)
  return redis.call('ZSCORE', ctx.root .. 'blocking:' .. a, b) or redis.call('ZSCORE', ctx.root .. 'blockers:' .. a, b)
end

return Relationships
