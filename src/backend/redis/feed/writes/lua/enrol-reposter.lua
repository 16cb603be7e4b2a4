#!lua
-- @effect repeatable
-- @include feed/context

-- Notes in a user's own shard that they may have reposts in others, so that circle.lua names them. It comes
-- before the repost, and a crash between the two costs readers only a name too many.
--
-- ARGV  user
-- Reply: ok | no_user, id
local user = ARGV[1]
if not user_exists(user) then
  return { 'no_user', user }
end
redis.call('ZADD', root .. 'reposters', 0, user)
return { 'ok' }
