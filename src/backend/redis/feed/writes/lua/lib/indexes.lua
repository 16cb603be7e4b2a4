-- @include feed/context

-- An *index* is a sorted set of users, each scored by an upper bound on the times in their timeline of one kind.
-- `newest` is that of their posts. A bound may be too high, as when a post has expired, but is never too low.

-- Takes ids off a user's timeline, and lowers their entry in its index to what is left.
local function take_off_timeline(kind, index, user, ids)
  local timeline = key(kind, user)
  redis.call('ZREM', timeline, unpack(ids))
  local top = redis.call('ZRANGE', timeline, -1, -1, 'WITHSCORES')
  if top[1] then
    redis.call('ZADD', index, 'XX', top[2], user)
  else
    redis.call('ZREM', index, user)
  end
end
