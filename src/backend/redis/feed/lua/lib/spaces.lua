-- Reads spaces. Every shard has each space and its members. A space's *key* is its id and its generation, and names
-- all that belongs to it, so a later space with the same id inherits nothing.
local Spaces = {}

-- False if there is no such space.
function Spaces.read(ctx, id)
  local known = ctx.spaces or {}
  ctx.spaces = known
  if known[id] == nil then
    local fields = redis.call('HMGET', ctx.root .. 'space:' .. id, 'generation', 'private', 'createdAt')
    known[id] = fields[1] and { id = id, key = id .. '\t' .. fields[1], is_private = fields[2] == '1', time = fields[3] }
  end
  return known[id]
end

-- False once that space is deleted.
function Spaces.of_key(ctx, key)
  local space = Spaces.read(ctx, key:match('^[^\t]*'))
  return space and space.key == key and space
end

-- `user` is nil for a visitor.
function Spaces.is_member(ctx, key, user)
  return user and redis.call('ZSCORE', ctx.root .. 'members:' .. key, user)
end

function Spaces.is_admin(ctx, key, user)
  return user and redis.call('ZSCORE', ctx.root .. 'admins:' .. key, user)
end

-- Appends what `Reply::space` reads. Only the space's own shard has its data.
function Spaces.append(ctx, reply, space)
  local n, data = #reply, redis.call('HGET', ctx.root .. 'space:' .. space.id, 'data')
  reply[n + 1], reply[n + 2], reply[n + 3], reply[n + 4] = space.id, space.is_private and '1' or '0', space.time, data or ''
  return reply
end

return Spaces
