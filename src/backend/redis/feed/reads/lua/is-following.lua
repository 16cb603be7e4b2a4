#!lua flags=no-writes
-- @effect repeatable
-- @include feed/context, feed/reads/edge

-- Looks for an edge.
--
-- ARGV  as in lib/edge.lua
-- Reply: ok | missing | no_user, id
return { redis.call('ZSCORE', key('following', follower), followee) and 'ok' or 'missing' }
