#!lua flags=no-writes
-- @effect repeatable
-- @include feed/shard, feed/users

-- Reads a user, in the shard of the id or else of the handle. With both, the user must have that handle.
--
-- ARGV  id or '', the handle's key or ''
-- Reply: ok, the user (lib/users.lua), generation | missing | elsewhere, reservation
local ctx = Shard.open(KEYS)
local id, handle = unpack(ARGV)
if id == '' then
  local holder, reservation = Users.find_handle(ctx, handle)
  if not holder then
    return reservation and { 'elsewhere', reservation } or { 'missing' }
  end
  id = holder
end
local reply, user = { 'ok' }, Users.read(ctx, id)
if not user or (handle ~= '' and handle ~= user.handle_key) then
  return { 'missing' }
end
Users.append(ctx, reply, id)
reply[#reply + 1] = user.generation
return reply
