#!lua flags=allow-oom
-- @effect once
-- @include feed/context, feed/writes/clearing, feed/writes/post-hashes

-- Sets the time that a post has left.
--
-- ARGV  id, reservation or '' (lib/posts.lua), ttl in ms
-- Reply: ok | refused, rule | missing | elsewhere, reservation
local id, reservation, ttl = unpack(ARGV)
local author, reply = find_post(id, reservation)
if not author then
  return reply
elseif redis.call('HEXISTS', key('post', id), 'parent') == 1 then
  return { 'refused', 'reply_ttl' }
end
redis.call('PEXPIRE', key('post', id), ttl)
track_expiry(id)
return { 'ok' }
