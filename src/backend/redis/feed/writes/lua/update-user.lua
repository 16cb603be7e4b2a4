#!lua
-- @effect once
-- @include feed/context, feed/events, feed/users, feed/writes/fields, feed/writes/handles, feed/writes/intents

-- Changes a user's handle or data, in the user's shard.
--
-- ARGV  step (lib/intents.lua), token, id, '1' to set the handle, its key, the handle as typed,
--       '1' to set the data, data or ''
-- Reply: ok or unchanged, then the user (lib/users.lua), the old handle's key, and its reservation if that
--        is now to be released or else '' | no_user, id | taken | elsewhere, reservation | prepared | again
local has_events = Events.open(ctx, KEYS, ARGV)
if has_events then
  return has_events
end
local step, token, id, sets_handle, handle, typed, sets_data, data = unpack(ARGV)
local user = key('user', id)
local old = redis.call('HMGET', user, 'handle', 'typed', 'data')
local old_handle, old_typed, old_data = old[1], old[2] or old[1], old[3] or ''
if sets_handle ~= '1' then
  handle, typed = old_handle, old_typed
end
data = sets_data == '1' and data or old_data

local is_rename = handle ~= old_handle
if is_rename or not old_handle then
  local early = pass_gate(step, id, token, not old_handle and { 'no_user', id })
    or (step == 'whole' and handle ~= '' and handle_in_the_way(handle))
  if early then
    return early
  end
else
  -- The user has the handle, perhaps through a racing rename, so no other shard is needed at any step.
  pass_gate('abort', id, token)
end

local is_changed, old_reservation = typed ~= old_typed or data ~= old_data, ''
if is_changed then
  Events.emit(ctx, 'user.updated', 'userId', id)
  if is_rename then
    if Users.find_handle(ctx, old_handle) == id then
      redis.call('DEL', key('handle', old_handle))
    elseif old_handle ~= '' then
      old_reservation = id .. ' ' .. handle_token(id, old_handle)
    end
    if step == 'commit' then
      redis.call('HSET', user, 'claim', token)
    elseif handle ~= '' then
      redis.call('SET', key('handle', handle), id)
    end
    redis.call('HSET', user, 'handle', handle)
  end
  put_field(user, 'typed', typed ~= handle and typed or '')
  put_field(user, 'data', data)
end
local reply = { is_changed and 'ok' or 'unchanged' }
Users.append(ctx, reply, id)
table.insert(reply, old_handle)
table.insert(reply, old_reservation)
return reply
