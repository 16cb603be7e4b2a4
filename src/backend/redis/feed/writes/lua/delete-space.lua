#!lua flags=allow-oom
-- @effect once
-- @include feed/call, feed/events, feed/spaces, feed/writes/copies

-- Ends a space, in the space's shard. Its posts and memberships are left to a cleanup task in each shard.
--
-- Options  id
-- Reply    ok | unchanged, if there is no such space
local ctx, options = Call.open(KEYS, ARGV)
local space = Spaces.read(ctx, options.id)
local early = Events.open(ctx, KEYS, ARGV) or not space and { 'unchanged' }
if early then
  return early
end
Events.emit(ctx, 'space.deleted', 'spaceId', space.id)
redis.call('ZREM', ctx.root .. 'spaces', space.id)
return Copies.commit(ctx, { kind = 'space', subject = space.key }, {})
