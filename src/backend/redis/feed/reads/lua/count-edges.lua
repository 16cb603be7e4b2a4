#!lua flags=no-writes
-- @effect repeatable
-- @include feed/shard, feed/users

-- Counts a user's edges in this shard, without those of deleted users.
--
-- ARGV  user, '1' in the user's own shard, then the deleted users of other shards
-- Reply: ok, following, followers | no_user, id
local ctx = Shard.open(KEYS)
local user, is_home = ARGV[1], ARGV[2]
if is_home == '1' and not Users.exists(ctx, user) then
  return { 'no_user', user }
end
local hidden = redis.call('SMEMBERS', ctx.root .. 'unswept')
for i = 3, #ARGV do
  hidden[#hidden + 1] = ARGV[i]
end

local function count(side)
  local edges = Shard.key(ctx, side, user)
  local total = redis.call('ZCARD', edges)
  for _, id in ipairs(hidden) do
    if redis.call('ZSCORE', edges, id) then
      total = total - 1
    end
  end
  return tostring(total)
end
return { 'ok', count('following'), count('followers') }
