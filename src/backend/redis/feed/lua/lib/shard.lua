-- For every script that runs in a shard. All of them declare the same two keys:
--
-- KEYS[1]  the shard's root, which starts the name of every other key and never exists itself
-- KEYS[2]  the shard's index of each author's newest post time
--
-- Because one declared key is always missing, a Cluster answers TRYAGAIN while the slot migrates,
-- rather than run a script on half of the shard.
local root, newest = KEYS[1], KEYS[2]
-- The ids of the shard's users, by bytes, and of its deleted users whose sweep has not ended.
local all_users, deleting = root .. 'users', root .. 'unswept'

local function key(kind, id)
  return root .. kind .. ':' .. id
end

local function user_exists(id)
  return redis.call('EXISTS', key('user', id)) == 1
end
