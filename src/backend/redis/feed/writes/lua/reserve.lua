#!lua
-- @effect once
-- @include feed/context, feed/writes/handles, feed/writes/post-hashes

-- Reserves a handle or a post id, in the name's shard, for an owner who lives in another.
--
-- ARGV  'handle' or 'claim' (a post id), name, reservation, its lifetime in ms or ''
-- Reply: ok | taken | elsewhere, the reservation that is in the way
local kind, name, reservation, lifetime = unpack(ARGV)
if kind == 'claim' and live_post(name) then
  return { 'taken' }
end
if not redis.call('SET', key(kind, name), reservation, 'NX') then
  return kind == 'handle' and handle_in_the_way(name) or { 'elsewhere', redis.call('GET', key(kind, name)) }
end
if lifetime ~= '' then
  redis.call('PEXPIRE', key(kind, name), lifetime)
end
return { 'ok' }
