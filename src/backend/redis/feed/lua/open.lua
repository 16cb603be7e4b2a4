#!lua flags=allow-oom
-- @effect repeatable
-- @include feed/shard

-- Starts a shard's stamps (lib/stamps.lua), by which its scripts know that the store has viewers.
--
-- Reply: ok
redis.call('SET', Shard.open(KEYS).root .. 'stamp', '0', 'NX')
return { 'ok' }
