#!lua flags=no-writes
-- @effect repeatable
-- @include feed/shard

-- Lists this shard's users who are deleted but not yet swept.
--
-- Reply: ok, then their ids
local ctx = Shard.open(KEYS)
local reply = redis.call('SMEMBERS', ctx.root .. 'unswept')
table.insert(reply, 1, 'ok')
return reply
