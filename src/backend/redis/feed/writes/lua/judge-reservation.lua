#!lua flags=allow-oom
-- @effect repeatable
-- @include feed/shard, feed/posts, feed/writes/handles

-- Says whether a reservation stands, in its owner's shard. A write that has held its intent for too long
-- is taken to have crashed, and loses it, so a reservation judged missing can never come to stand.
--
-- ARGV   'handle' or 'claim' (a post id), name, reservation
-- Reply  taken | prepared, while its write is under way | missing
local PATIENCE_MS = 1000
local ctx, kind, name, reservation = Shard.open(KEYS), unpack(ARGV)
local owner, token = reservation:match('(.*) (.*)')
if kind == 'handle' and Handles.reservation(ctx, owner, name) == reservation
  or kind == 'claim' and Posts.find(ctx, name, reservation) then
  return { 'taken' }
end
local intents = Shard.key(ctx, 'tickets', owner)
local since = redis.call('HGET', intents, token)
if since and math.abs(Shard.now(ctx) - since) < PATIENCE_MS then
  return { 'prepared' }
end
redis.call('HDEL', intents, token)
return { 'missing' }
