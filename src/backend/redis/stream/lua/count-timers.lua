#!lua flags=no-writes
-- @effect repeatable
-- @include time, stream/keys, stream/timers

-- KEYS: the stream; the stem of its side keys
-- Reply: how many timers wait; the ms until the first timer or tick is due, or nil
local keys = Keys.of_stream(KEYS[2])
return { redis.call('ZCARD', keys.timers), Timers.wait(keys, server_time()) }
