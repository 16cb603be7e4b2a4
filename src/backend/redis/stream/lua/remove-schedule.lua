#!lua flags=allow-oom
-- @effect once
-- @include stream/keys

-- KEYS: the stream; the stem of its side keys
-- ARGV: the name
-- Reply: 1 if there was such a schedule
local keys = Keys.of_stream(KEYS[2])
redis.call('ZREM', keys.schedule_ticks, ARGV[1])
redis.call('HDEL', keys.schedule_bodies, ARGV[1])
redis.call('HDEL', keys.schedule_entries, ARGV[1])
return redis.call('HDEL', keys.schedules, ARGV[1])
