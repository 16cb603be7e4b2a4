#!lua flags=allow-oom
-- @effect repeatable
-- @include feed/context

-- Makes the reservation of a post id expire, but only after its post. Runs in the id's shard, before and
-- after the post's expiry is set. `hold` remembers the longest lifetime that racing calls need.
--
-- ARGV  id, reservation, lifetime in ms, 'before' or 'after'
-- Reply: ok
local id, reservation, lifetime, phase = unpack(ARGV)
local name, hold = key('claim', id), key('hold', id)
if redis.call('GET', name) ~= reservation then
  return { 'ok' }
end
if redis.call('PTTL', name) >= 0 then
  redis.call('PEXPIRE', name, lifetime, 'GT')
  return { 'ok' }
end
redis.call('SET', hold, '', 'PX', lifetime, 'NX')
redis.call('PEXPIRE', hold, lifetime, 'GT')
if phase == 'after' then
  redis.call('PEXPIRE', name, string.format('%d', redis.call('PTTL', hold)))
  redis.call('DEL', hold)
end
return { 'ok' }
