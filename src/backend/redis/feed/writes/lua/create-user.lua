#!lua
-- @effect once
-- @include time, feed/shard, feed/call, feed/events, feed/users, feed/writes/handles

-- Creates a user, in the user's shard.
--
-- Options  those of lib/intents.lua; id; key and handle, as typed; data, now and isPrivate, if they apply
-- Reply    ok, time | exists | deleting | taken | reserved, reservation | prepared, owner | again
local ctx, options = Call.open(KEYS, ARGV)
local id = options.id
local early = Handles.gate(ctx, options, Events.open(ctx, KEYS, ARGV)
  or Users.exists(ctx, id) and { 'exists' }
  or redis.call('EXISTS', Shard.key(ctx, 'deleted', id)) == 1 and { 'deleting' })
if early then
  return early
end

Events.emit(ctx, 'user.created', 'userId', id)
if options.isPrivate then
  Events.emit(ctx, 'privacy.changed', 'userId', id, 'isPrivate', true)
end
Call.admit(ctx)
local time = digits(options.now or Shard.now(ctx))
local fields = { 'handle', options.key, 'createdAt', time, 'life', options.token }
local typed = options.handle ~= options.key and options.handle or nil
for name, value in pairs({ typed = typed, data = options.data, private = options.isPrivate and '1' or nil }) do
  fields[#fields + 1], fields[#fields + 2] = name, value
end
redis.call('HSET', Users.key(ctx, id), unpack(fields))
redis.call('ZADD', ctx.root .. 'users', 0, id)
-- A reservation has the token that is now the user's generation, so they need no `claim`.
if not options.owner then
  Handles.take(ctx, options)
end
return { 'ok', time }
