#!lua
-- @effect once
-- @include feed/shard, feed/call, feed/events, feed/spaces

-- Changes a space's data, in the space's shard.
--
-- Options  id; data, to set it, which is '' to remove it
-- Reply    ok or unchanged, the space | missing
local ctx, options = Call.open(KEYS, ARGV)
local space, hash = Spaces.read(ctx, options.id), Shard.key(ctx, 'space', options.id)
local early = Events.open(ctx, KEYS, ARGV) or not space and { 'missing' }
if early then
  return early
elseif not options.data or options.data == (redis.call('HGET', hash, 'data') or '') then
  return Spaces.append(ctx, { 'unchanged' }, space)
end
Events.emit(ctx, 'space.updated', 'spaceId', space.id)
if options.data == '' then
  redis.call('HDEL', hash, 'data')
else
  redis.call('HSET', hash, 'data', options.data)
end
return Spaces.append(ctx, { 'ok' }, space)
