#!lua flags=allow-oom
-- @effect repeatable
-- @include time, feed/context, feed/writes/handles, feed/writes/post-hashes

-- Says whether a reservation stands, in its owner's shard. A write that has held its intent for too long
-- is taken to have crashed, and loses it, so a reservation judged missing can never come to stand.
--
-- ARGV  'handle' or 'claim' (a post id), name, reservation
-- Reply: taken | prepared, while its write is under way | missing
local PATIENCE_MS = 1000
local kind, name, reservation = unpack(ARGV)
local owner, token = reservation:match('(.*) (.*)')
if kind == 'handle' and handle_token(owner, name) == token then
  return { 'taken' }
elseif kind == 'claim' and select(2, live_post(name)) == reservation then
  return { 'taken' }
end
local since = redis.call('HGET', key('tickets', owner), token)
if since and math.abs(server_time() - since) < PATIENCE_MS then
  return { 'prepared' }
end
redis.call('HDEL', key('tickets', owner), token)
return { 'missing' }
