#!lua flags=allow-oom
-- @effect once
-- @include feed/shard, feed/call, feed/events, feed/users, feed/cleanup, feed/writes/handles, feed/writes/sweep

-- Ends a user, with their posts and relationships, in the user's shard. With one shard the sweep starts at once.
--
-- Options  id; isAnnounced, once announce-leaving.lua has run
-- Reply    ok or missing, '1' if something may be left to remove, '1' if the store has viewers
--          | again, if announce-leaving.lua must run first
local ctx, options = Call.open(KEYS, ARGV)
local id = options.id
local user, has_viewers = Users.read(ctx, id), redis.call('EXISTS', ctx.root .. 'stamp')
local early = Events.open(ctx, KEYS, ARGV)
  or user and has_viewers == 1 and not ctx.is_only_shard and not options.isAnnounced and { 'again' }
if early then
  return early
elseif user then
  local read = ctx.users
  Events.emit(ctx, 'user.deleted', 'userId', id)
  redis.call('UNLINK', Shard.key(ctx, 'topic-names', id))
  Handles.free(ctx, user)
  redis.call('RENAME', Users.key(ctx, id), Shard.key(ctx, 'deleted', id))
  read[id] = false
  redis.call('SADD', ctx.root .. 'unswept', id)
  redis.call('ZREM', ctx.root .. 'newest', id)
  redis.call('ZREM', ctx.root .. 'users', id)
  if not (ctx.is_only_shard and Sweep.home(ctx, id)) then
    Cleanup.call_clearer(ctx)
  end
end
return { user and 'ok' or 'missing', user and not ctx.has_cleanup and '0' or '1', tostring(has_viewers) }
