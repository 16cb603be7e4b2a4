-- @include feed/shard

-- A user's hash has the key of their handle as `handle`, or '' if they have none, and the handle as it
-- was typed as `typed`, if that differs. A handle in another shard is reserved under the user's `life`,
-- or, once a rename has reserved one, under `claim`.

-- Appends a user's id, handle, time and data to `reply`. False if there is no such user.
local function append_user(reply, id)
  local user = redis.call('HMGET', key('user', id), 'handle', 'typed', 'createdAt', 'data')
  if not user[1] then
    return false
  end
  local n = #reply
  reply[n + 1], reply[n + 2], reply[n + 3], reply[n + 4] = id, user[2] or user[1], user[3], user[4] or ''
  return true
end

-- The token under which a reservation of this handle for this user stands. False if none does.
local function handle_token(id, handle)
  local user = redis.call('HMGET', key('user', id), 'handle', 'claim', 'life')
  return user[1] == handle and (user[2] or user[3])
end

-- In a handle's shard: the user here who has it, or nil and its reservation, if it has one. Only the
-- user's hash tells the two apart, since an id may hold a space, as a reservation does.
local function find_handle(handle)
  local holder = redis.call('GET', key('handle', handle))
  if holder and holder:find(' ') and redis.call('HGET', key('user', holder), 'handle') ~= handle then
    return nil, holder
  end
  return holder
end

-- In a handle's shard: the reply for a writer who wants it, or nil if it is free.
local function handle_in_the_way(handle)
  local user, reservation = find_handle(handle)
  return user and { 'taken' } or reservation and { 'elsewhere', reservation } or nil
end

-- Whether a deleted user has left something under this id (get-deleted.lua).
local function is_unswept(id)
  return redis.call('SISMEMBER', deleting, id) == 1 or redis.call('EXISTS', key('deleted', id)) == 1
end
