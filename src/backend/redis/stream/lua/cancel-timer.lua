#!lua flags=allow-oom
-- @effect once
-- @include stream/dedupe, stream/keys, stream/timers

-- KEYS: the stream; the stem of its side keys
-- ARGV: the timer's key
-- Reply: 1 if it was waiting
local keys, key = Keys.of_stream(KEYS[2]), ARGV[1]
local record = redis.call('HGET', keys.timer_records, key)
if not record then
  return 0
end
redis.call('ZREM', keys.timers, Timers.member(record, key))
redis.call('HDEL', keys.timer_records, key)
Dedupe.forget(Dedupe.keys(KEYS[2]), key)
Timers.forget_count_if_last(keys)
return 1
