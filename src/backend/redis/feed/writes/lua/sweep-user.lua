#!lua flags=allow-oom
-- @effect repeatable
-- @include feed/shard, feed/call, feed/events, feed/writes/sweep

-- Sweeps some of what a deleted user left in this shard. The generation keeps a slow sweeper away from a new user with
-- the same id.
--
-- Options  id; generation; isHome, in the user's own shard
-- Reply    ok | again
local ctx, options = Call.open(KEYS, ARGV)
local id, remote_users, leaving = options.id, ctx.root .. 'guests', ctx.root .. 'leaving'
local early = Events.open(ctx, KEYS, ARGV)
if early then
  return early
elseif options.isHome then
  local is_due = redis.call('HGET', Shard.key(ctx, 'deleted', id), 'life') == options.generation
  return { is_due and not Sweep.home(ctx, id) and 'again' or 'ok' }
end

redis.call('DEL', Shard.key(ctx, 'tickets', id))
if redis.call('HGET', remote_users, id) == options.generation then
  -- From now on this shard's scripts know that the user is gone (lib/call.lua).
  redis.call('ZADD', leaving, '+inf', id)
  if not Sweep.user(ctx, id) then
    return { 'again' }
  end
  redis.call('HDEL', remote_users, id)
  Sweep.drop_notes(ctx)
end
if redis.call('HEXISTS', remote_users, id) == 0 then
  redis.call('ZREM', leaving, id)
end
return { 'ok' }
