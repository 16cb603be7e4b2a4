#!lua flags=allow-oom
-- @effect repeatable

-- Records a store's events stream. The first to name one decides.
--
-- KEYS[1]  the record
-- ARGV     'create', or 'update' once every shard is marked; the stream's name; the age of entries in ms, 0 for no
--          limit, or '' to leave it; '1' if the stream has entries already
-- Reply: the record's stream, maxAge, inherited and marked
local record = KEYS[1]
local step, stream, max_age, inherited = unpack(ARGV)
if step == 'create' and redis.call('EXISTS', record) == 0 then
  redis.call('HSET', record, 'stream', stream, 'maxAge', max_age, 'inherited', inherited)
elseif step == 'update' and redis.call('HGET', record, 'stream') == stream then
  redis.call('HSET', record, 'marked', '1')
  if max_age ~= '' then
    redis.call('HSET', record, 'maxAge', max_age)
  end
end
return redis.call('HMGET', record, 'stream', 'maxAge', 'inherited', 'marked')
