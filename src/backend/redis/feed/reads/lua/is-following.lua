#!lua flags=no-writes
-- @effect repeatable
-- @include feed/shard, feed/users, feed/relationships

-- Looks for an edge, in the followee's shard.
--
-- ARGV  follower, followee, '1' if the follower lives here too, and so has not been checked
-- Reply: ok | missing | no_user, id
local ctx, follower, followee, is_home = Shard.open(KEYS), unpack(ARGV)
if is_home == '1' and not Users.exists(ctx, follower) then
  return { 'no_user', follower }
elseif not Users.exists(ctx, followee) then
  return { 'no_user', followee }
end
return { Relationships.follows(ctx, follower, followee) and 'ok' or 'missing' }
