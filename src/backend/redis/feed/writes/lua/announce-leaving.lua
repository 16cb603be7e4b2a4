#!lua flags=allow-oom
-- @effect repeatable
-- @include time, feed/shard

-- Tells a shard that a user of another is about to be deleted, so that its scripts ask before they count them
-- (lib/call.lua). If the deletion never commits, this lapses.
--
-- ARGV   user
-- Reply  ok
local LAPSE_MS = 60000
local ctx = Shard.open(KEYS)
local leaving, now = ctx.root .. 'leaving', Shard.now(ctx)
redis.call('ZREMRANGEBYSCORE', leaving, '-inf', digits(now))
redis.call('ZADD', leaving, 'GT', digits(now + LAPSE_MS), ARGV[1])
return { 'ok' }
