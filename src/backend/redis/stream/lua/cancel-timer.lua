#!lua flags=allow-oom
-- @effect once
-- @include stream/dedupe, stream/timers

-- KEYS: the stream; the stem of its side keys
-- ARGV: the timer's key
-- Reply: 1 if it was waiting
local keys, key = timer_keys(KEYS[2]), ARGV[1]
local record = redis.call('HGET', keys.records, key)
if not record then
  return 0
end
redis.call('ZREM', keys.due, timer_number(record) .. key)
redis.call('HDEL', keys.records, key)
forget(dedupe_keys(KEYS[2]), key)
forget_count_if_last(keys)
return 1
