-- @include feed/shard, feed/work, feed/users, feed/relationships, feed/reads/privacy, feed/reads/visibility

-- A user as `me` sees them. Their followees lie in all shards, so each script gives the part that it knows, and
-- profiles.rs adds those up.
local Profiles = {}

local function flag(is_set)
  return is_set and '1' or '0'
end

local function count_users(ctx, key)
  local count = redis.call('ZCARD', key)
  for user in pairs(ctx.gone) do
    count = count - (redis.call('ZSCORE', key, user) and 1 or 0)
  end
  return count
end

-- `home` is the context of the user's shard, if this script has it.
function Profiles.append(ctx, reply, id, home)
  local me, following = ctx.me, 0
  for _, shard in ipairs(ctx.shards) do
    following = following + count_users(shard, Shard.key(shard, 'following', id))
  end
  local n, user = #reply, home and Visibility.finds(home, id) and Users.read(home, id)
  -- `me`'s own shard is the first, if this script has it.
  reply[n + 1], reply[n + 2] = tostring(following), flag(me and Relationships.follows(ctx, id, me))
  reply[n + 3] = flag(user)
  if user then
    Users.append(home, reply, id)
    n = #reply
    reply[n + 1], reply[n + 2] = flag(user.is_private), tostring(count_users(home, Shard.key(home, 'followers', id)))
    reply[n + 3] = flag(Relationships.follows(home, me, id))
    reply[n + 4] = flag(me and redis.call('ZSCORE', Shard.key(home, 'requests', id), me))
    reply[n + 5] = flag(Visibility.of(home, me).mutes(id))
    reply[n + 6] = flag(Visibility.of(home, me).hides(id))
  end
  Work.spend(ctx, 25 + (user and #user.data / 256 or 0))
  return reply
end

-- In a user's own shard: the reply to send if they do not exist for `me`, or nil and whether `me` may read them.
function Profiles.open(ctx, id)
  if not Users.exists(ctx, id) or Visibility.of(ctx, ctx.me).hides(id) then
    return { 'no_user', id }
  end
  return nil, Privacy.may_read(ctx, ctx.me, id)
end

-- As `open`, for a list that lies in all shards. With several, circle.lua has done this first.
function Profiles.open_list(ctx, id)
  if ctx.is_only_shard then
    return Profiles.open(ctx, id)
  end
  return nil, true
end

return Profiles
