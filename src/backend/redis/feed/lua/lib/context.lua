-- @include feed/shard, feed/work, feed/users

-- The script's context as loose names, for the libraries that do not take it as a parameter.
local ctx = Shard.open(KEYS)
local root, newest = KEYS[1], KEYS[2]
local all_users, deleting, reposted = root .. 'users', root .. 'unswept', root .. 'reposted'

local function key(kind, id)
  return root .. kind .. ':' .. id
end

local function user_exists(id)
  return redis.call('EXISTS', Users.key(ctx, id)) == 1
end

local function spend(units)
  Work.spend(ctx, units)
end

local function is_spent()
  return Work.is_spent(ctx)
end
