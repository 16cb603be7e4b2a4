#!lua flags=allow-oom
-- @effect repeatable
-- @include feed/shard

-- From now on, no change in this shard commits without its event (lib/events.lua).
--
-- Reply: ok
redis.call('SET', Shard.open(KEYS).root .. 'has-events', '1')
return { 'ok' }
