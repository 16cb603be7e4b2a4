#!lua flags=allow-oom
-- @effect repeatable
-- @include stream/bell, stream/group, stream/limits, stream/tracking

-- Forgets the member, and its name too if that owns nothing and nobody else uses it.
redis.call('ZREM', key.members, member)
redis.call('HDEL', key.orders, member)
if redis.call('EXISTS', key.members) == 0 then
  redis.call('UNLINK', key.limits, key.orders, key.busy, key['busy-since'])
  drop_ended_limits()
end
local pending = redis.pcall('XPENDING', stream, group, '-', '+', 1, name)
if not pending.err and #pending == 0 and not has_namesake() then
  redis.call('XGROUP', 'DELCONSUMER', stream, group, name)
end

-- Those who stay must learn of the retries that this member was to run. The last to leave takes the bell.
if redis.call('EXISTS', bell) == 1 then
  for _, row in ipairs(redis.pcall('XINFO', 'GROUPS', stream)) do
    if redis.call('EXISTS', stream_stem .. row[2] .. ':members') == 1 then
      return ring(bell)
    end
  end
  redis.call('DEL', bell)
end
