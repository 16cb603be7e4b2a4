#!lua flags=allow-oom
-- @effect repeatable
-- @include feed/context

-- From now on, no change in this shard commits without its event (lib/events.lua).
--
-- Reply: ok
redis.call('SET', root .. 'has-events', '1')
return { 'ok' }
