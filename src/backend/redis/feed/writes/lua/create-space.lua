#!lua
-- @effect once
-- @include time, feed/shard, feed/call, feed/events, feed/spaces, feed/writes/copies

-- Creates a space, in the shard of its id. Only that shard has its data, and lists it.
--
-- Options  id; isPrivate; data and now, if they are given
-- Reply    ok, the space | exists
local ctx, options = Call.open(KEYS, ARGV)
local id = options.id
local early = Events.open(ctx, KEYS, ARGV) or Spaces.read(ctx, id) and { 'exists' }
if early then
  return early
end
Events.emit(ctx, 'space.created', 'spaceId', id)
local facts = { private = options.isPrivate and '1' or '0', time = digits(options.now or Shard.now(ctx)) }
local reply = Copies.commit(ctx, { kind = 'space', subject = id .. '\t' .. ctx.call.token, value = facts }, {})
redis.call('ZADD', ctx.root .. 'spaces', 0, id)
if options.data then
  redis.call('HSET', Shard.key(ctx, 'space', id), 'data', options.data)
end
return Spaces.append(ctx, reply, Spaces.read(ctx, id))
