#!lua flags=allow-oom
-- @effect repeatable
-- @include time, feed/context

-- Tells a shard that a user of another is about to be deleted, so that its scripts ask before they count them
-- (lib/call.lua). If the deletion never commits, the doubt lapses.
--
-- ARGV  user
-- Reply: ok
local DOUBT_MS = 60000
local leaving, now = root .. 'leaving', server_time()
redis.call('ZREMRANGEBYSCORE', leaving, '-inf', digits(now))
redis.call('ZADD', leaving, 'GT', digits(now + DOUBT_MS), ARGV[1])
return { 'ok' }
