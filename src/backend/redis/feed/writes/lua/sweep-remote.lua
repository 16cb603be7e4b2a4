#!lua flags=allow-oom
-- @effect repeatable
-- @include feed/context, feed/events, feed/writes/sweep

-- Sweeps a batch of what a deleted user left, in a shard other than the user's own.
-- The generation keeps a slow sweeper away from the follows of a new user with the same id.
--
-- ARGV  id, generation
-- Reply: ok | again
local has_events = Events.open(ctx, KEYS, ARGV)
if has_events then
  return has_events
end
local id, generation = unpack(ARGV)
local guests, leaving = root .. 'guests', root .. 'leaving'
redis.call('DEL', key('tickets', id))
if redis.call('HGET', guests, id) == generation then
  -- From now on this shard's scripts know that the user is gone (lib/call.lua).
  redis.call('ZADD', leaving, '+inf', id)
  if not sweep_as_viewer(id) or not sweep_edges(id, 'following', 'followers') then
    return { 'again' }
  end
  redis.call('HDEL', guests, id)
end
if redis.call('HEXISTS', guests, id) == 0 then
  redis.call('ZREM', leaving, id)
end
return { 'ok' }
