#!lua flags=no-writes
-- @effect repeatable
-- @include feed/shard, feed/spaces

-- Reads a space as the store sees it, in the space's shard.
--
-- ARGV   id
-- Reply  ok, the space | missing
local ctx = Shard.open(KEYS)
local space = Spaces.read(ctx, ARGV[1])
return space and Spaces.append(ctx, { 'ok' }, space) or { 'missing' }
