#!lua flags=no-writes
-- @effect repeatable
-- @include feed/context

-- Lists this shard's users who are deleted but not yet swept.
--
-- Reply: ok, then their ids
local reply = redis.call('SMEMBERS', deleting)
table.insert(reply, 1, 'ok')
return reply
