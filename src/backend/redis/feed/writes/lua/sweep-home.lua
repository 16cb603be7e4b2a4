#!lua flags=allow-oom
-- @effect repeatable
-- @include feed/context, feed/events, feed/writes/sweep

-- Sweeps a batch in a deleted user's own shard.
--
-- ARGV  id, generation, then the reservations released since the last batch
-- Reply: ok | again, then each post id to release, with its reservation
local has_events = Events.open(ctx, KEYS, ARGV)
if has_events then
  return has_events
end
local id, generation = ARGV[1], ARGV[2]
if redis.call('HGET', key('deleted', id), 'life') ~= generation then
  return { 'ok' }
end
local released = {}
for i = 3, #ARGV do
  released[ARGV[i]] = true
end
return sweep_home(id, released)
