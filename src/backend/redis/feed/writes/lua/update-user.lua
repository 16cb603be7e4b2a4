#!lua
-- @effect once
-- @include feed/call, feed/events, feed/users, feed/writes/handles, feed/writes/intents

-- Changes a user's handle or data, in the user's shard.
--
-- Options  those of lib/intents.lua; id; key and handle, to set that; data, to set it, which is '' to remove it
-- Reply    ok or unchanged, the user, their old handle's key, and its reservation if that is now to be released or ''
--          | no_user, id | taken | reserved, reservation | prepared, owner | again
local ctx, options = Call.open(KEYS, ARGV)
local user = Users.read(ctx, options.id)
local early = Events.open(ctx, KEYS, ARGV) or not user and { 'no_user', options.id }
local is_rename = not early and options.key and options.key ~= user.handle_key
if early or is_rename then
  early = Handles.gate(ctx, options, early)
elseif options.owner then
  -- The user has the handle through a racing rename, so only the intent is left to drop.
  Intents.gate(ctx, options)
end
if early then
  return early
end

local old_key, old_reservation = user.handle_key, nil
local key, handle, data = options.key or old_key, options.handle or user.handle, options.data or user.data
local is_changed = is_rename or handle ~= user.handle or data ~= user.data
if is_changed then
  Events.emit(ctx, 'user.updated', 'userId', user.id)
  if is_rename then
    old_reservation = Handles.free(ctx, user)
    Handles.take(ctx, options)
  end
  user.handle, user.data = handle, data
  local hash = Users.key(ctx, user.id)
  redis.call('HSET', hash, 'handle', key)
  for name, value in pairs({ typed = handle ~= key and handle or '', data = data }) do
    if value == '' then
      redis.call('HDEL', hash, name)
    else
      redis.call('HSET', hash, name, value)
    end
  end
end
local reply = { is_changed and 'ok' or 'unchanged' }
Users.append(ctx, reply, user.id)
reply[#reply + 1], reply[#reply + 2] = old_key, old_reservation or ''
return reply
