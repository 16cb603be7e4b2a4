-- Reads users. A user's hash lies in their own shard. It has the key of their handle as `handle`, or '' if they have
-- none, and the handle as it was typed as `typed`, if that differs. A user's *generation* is a random token that tells
-- them from others who had the same id.
local Users = {}

function Users.key(ctx, id)
  return ctx.root .. 'account:' .. id
end

-- False for one who does not exist, or lives in another shard.
function Users.read(ctx, id)
  local user = ctx.users[id]
  if user == nil then
    local fields = redis.call('HMGET', Users.key(ctx, id), 'handle', 'typed', 'createdAt', 'data', 'life', 'private')
    user = fields[1] and {
      id = id,
      handle_key = fields[1],
      handle = fields[2] or fields[1],
      time = fields[3],
      data = fields[4] or '',
      generation = fields[5],
      is_private = fields[6] and true,
    }
    ctx.users[id] = user
  end
  return user
end

function Users.exists(ctx, id)
  return Users.read(ctx, id) and true
end

-- Appends what `Reply::user` reads. False if there is no such user.
function Users.append(ctx, reply, id)
  local user, n = Users.read(ctx, id), #reply
  if user then
    reply[n + 1], reply[n + 2], reply[n + 3], reply[n + 4] = id, user.handle, user.time, user.data
  end
  return user and true
end

-- Every shard knows this of every user.
function Users.is_suspended(ctx, id)
  if ctx.suspended == nil then
    ctx.suspended = redis.call('EXISTS', ctx.root .. 'suspended') == 1 and {}
  end
  local known = ctx.suspended
  if known and known[id] == nil then
    known[id] = redis.call('SISMEMBER', ctx.root .. 'suspended', id) == 1
  end
  return known and known[id]
end

-- In a handle's shard: the user here who has it, or nil and its reservation, if it has one. Only the
-- user's hash tells the two apart, since an id may hold a space, as a reservation does.
function Users.find_handle(ctx, handle)
  local holder = redis.call('GET', ctx.root .. 'handle:' .. handle)
  if holder and holder:find(' ') and redis.call('HGET', Users.key(ctx, holder), 'handle') ~= handle then
    return nil, holder
  end
  return holder
end

return Users
