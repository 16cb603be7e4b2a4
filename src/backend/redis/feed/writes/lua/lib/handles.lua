-- @include feed/context, feed/users

-- The token under which a reservation of this handle for this user stands. False if none does.
local function handle_token(id, handle)
  local user = redis.call('HMGET', key('user', id), 'handle', 'claim', 'life')
  return user[1] == handle and (user[2] or user[3])
end

-- In a handle's shard: the reply for a writer who wants it, or nil if it is free.
local function handle_in_the_way(handle)
  local user, reservation = Users.find_handle(ctx, handle)
  return user and { 'taken' } or reservation and { 'elsewhere', reservation } or nil
end

-- Whether a deleted user has left something under this id (get-deleted.lua).
local function is_unswept(id)
  return redis.call('SISMEMBER', deleting, id) == 1 or redis.call('EXISTS', key('deleted', id)) == 1
end
