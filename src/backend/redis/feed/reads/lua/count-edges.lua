#!lua flags=no-writes
-- @effect repeatable
-- @include feed/context

-- Counts a user's edges in this shard, without those of deleted users.
--
-- ARGV  user, '1' in the user's own shard, then the deleted users of other shards
-- Reply: ok, following, followers | no_user, id
local user, is_home = ARGV[1], ARGV[2]
if is_home == '1' and not user_exists(user) then
  return { 'no_user', user }
end
local hidden = redis.call('SMEMBERS', deleting)
for i = 3, #ARGV do
  hidden[#hidden + 1] = ARGV[i]
end

local function count(side)
  local edges = key(side, user)
  local total = redis.call('ZCARD', edges)
  for _, id in ipairs(hidden) do
    if redis.call('ZSCORE', edges, id) then
      total = total - 1
    end
  end
  return tostring(total)
end
return { 'ok', count('following'), count('followers') }
