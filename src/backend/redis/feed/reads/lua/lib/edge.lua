-- @include feed/context

-- The arguments of a script about one edge, which runs in the followee's shard.
--
-- ARGV  follower, followee, '1' if the follower lives here too, and so has not been checked
local follower, followee, is_home = unpack(ARGV)
if is_home == '1' and not user_exists(follower) then
  return { 'no_user', follower }
elseif not user_exists(followee) then
  return { 'no_user', followee }
end
