-- @include feed/shard, feed/users, feed/writes/intents

-- Takes and frees handles. A handle in the user's own shard holds their id. One in another holds a reservation, whose
-- token is the user's generation or, once a rename has reserved one, their `claim`.
local Handles = {}

-- The reservation under which this user has this handle, should it lie in another shard. False if they have another.
function Handles.reservation(ctx, id, handle)
  local user = redis.call('HMGET', Users.key(ctx, id), 'handle', 'claim', 'life')
  return user[1] == handle and id .. ' ' .. (user[2] or user[3])
end

-- In a handle's shard: the reply for a writer who wants it, or nil if it is free.
function Handles.in_the_way(ctx, handle)
  local user, reservation = Users.find_handle(ctx, handle)
  return user and { 'taken' } or reservation and { 'reserved', reservation } or nil
end

-- As `Intents.gate`, for a write that takes the handle `options.key` for the user `options.id`.
function Handles.gate(ctx, options, early)
  return Intents.gate(ctx, options, options.id, early)
    or not options.owner and options.key ~= '' and Handles.in_the_way(ctx, options.key) or nil
end

-- Frees a user's handle if it lies here, and otherwise gives its reservation, which is now to be released.
function Handles.free(ctx, user)
  if Users.find_handle(ctx, user.handle_key) == user.id then
    redis.call('DEL', Shard.key(ctx, 'handle', user.handle_key))
  elseif user.handle_key ~= '' then
    return Handles.reservation(ctx, user.id, user.handle_key)
  end
end

-- Follows the gate.
function Handles.take(ctx, options)
  if options.owner then
    redis.call('HSET', Users.key(ctx, options.id), 'claim', options.token)
  elseif options.key ~= '' then
    redis.call('SET', Shard.key(ctx, 'handle', options.key), options.id)
  end
end

return Handles
