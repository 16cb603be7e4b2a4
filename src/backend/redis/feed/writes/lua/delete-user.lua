#!lua flags=allow-oom
-- @effect once
-- @include feed/context, feed/events, feed/cleanup, feed/writes/handles, feed/writes/sweep

-- Hides a user, with their posts and edges, in the user's shard.
--
-- ARGV  id, '1' if this is the only shard, so that the sweep can start at once,
--       '1' if doubt.lua has run
-- Reply: ok or missing, '1' if something is left to sweep, '1' if the store has viewers | who, if that must run first
local has_events = Events.open(ctx, KEYS, ARGV)
if has_events then
  return has_events
end
local id, alone, is_doubted = unpack(ARGV)
local handle = redis.call('HGET', key('user', id), 'handle')
local has_viewers = redis.call('EXISTS', root .. 'stamp')
if handle and has_viewers == 1 and alone ~= '1' and is_doubted ~= '1' then
  return { 'who' }
elseif handle then
  Events.emit(ctx, 'user.deleted', 'userId', id)
  redis.call('UNLINK', key('topic-names', id))
  if redis.call('GET', key('handle', handle)) == id then
    redis.call('DEL', key('handle', handle))
  end
  redis.call('RENAME', key('user', id), key('deleted', id))
  redis.call('SADD', deleting, id)
  redis.call('ZREM', newest, id)
  redis.call('ZREM', all_users, id)
  if has_viewers == 1 then
    Cleanup.call_clearer(ctx)
  end
  if alone == '1' then
    sweep_home(id, {})
  end
end
return { handle and 'ok' or 'missing', is_unswept(id) and '1' or '0', tostring(has_viewers) }
