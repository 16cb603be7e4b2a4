-- @include feed/shard

-- The keys of the application's notifications that a user has had, each as its type, a tab and the key, by time.
local Keys = {}

local MAX_KEYS = 10000

function Keys.is_used(ctx, user, key)
  return redis.call('ZSCORE', Shard.key(ctx, 'notified', user), key)
end

function Keys.use(ctx, user, key, time)
  local keys = Shard.key(ctx, 'notified', user)
  redis.call('ZADD', keys, time, key)
  if redis.call('ZCARD', keys) > MAX_KEYS then
    redis.call('ZPOPMIN', keys)
  end
end

return Keys
