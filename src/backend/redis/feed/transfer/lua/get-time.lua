#!lua flags=no-writes
-- @effect repeatable
-- @include time

-- Reads the clock of the server that has a shard.
--
-- Reply: ok, time
return { 'ok', digits(server_time()) }
