#!lua flags=no-writes
-- @effect repeatable
-- @include feed/shard

-- Says whether the store has viewers (open.lua).
--
-- Reply: ok | missing
return { redis.call('EXISTS', Shard.open(KEYS).root .. 'stamp') == 1 and 'ok' or 'missing' }
