#!lua
-- @effect once
-- @include time, feed/context, feed/events, feed/writes/handles, feed/writes/intents

-- Creates a user, in the user's shard.
--
-- ARGV  step (lib/intents.lua), token, id, the handle's key, the handle as typed, data or '', time or '',
--       '1' for a private user
-- Reply: ok, time | exists | deleting | taken | elsewhere, reservation | prepared | again
local has_events = Events.open(ctx, KEYS, ARGV)
if has_events then
  return has_events
end
local step, token, id, handle, typed, data, time, is_private = unpack(ARGV)
local refusal = user_exists(id) and { 'exists' }
  or is_unswept(id) and { 'deleting' }
local early = pass_gate(step, id, token, refusal)
if early then
  return early
end
local is_handle_here = step == 'whole' and handle ~= ''
local in_the_way = is_handle_here and handle_in_the_way(handle)
if in_the_way then
  return in_the_way
end
Events.emit(ctx, 'user.created', 'userId', id)
if is_private == '1' then
  Events.emit(ctx, 'privacy.changed', 'userId', id, 'isPrivate', true)
end
if is_handle_here then
  redis.call('SET', key('handle', handle), id, 'NX')
end
local user = key('user', id)
time = time ~= '' and time or digits(server_time())
redis.call('HSET', user, 'handle', handle, 'createdAt', time, 'life', token)
redis.call('ZADD', all_users, 0, id)
if typed ~= handle then
  redis.call('HSET', user, 'typed', typed)
end
if data ~= '' then
  redis.call('HSET', user, 'data', data)
end
if is_private == '1' then
  redis.call('HSET', user, 'private', '1')
  -- The store now has viewers (open.lua), so an export looks for private users.
  redis.call('SET', root .. 'stamp', '0', 'NX')
end
return { 'ok', time }
