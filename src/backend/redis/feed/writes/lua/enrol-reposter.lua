#!lua
-- @effect repeatable
-- @include time, feed/shard, feed/users

-- Notes in a user's own shard how new their reposts in others can be, so that their followers look for those. It comes
-- before the repost, and a crash between the two costs readers only a name too many.
--
-- ARGV   user, the repost's time or ''
-- Reply  ok, the time that the repost must have | no_user, id
local ctx, user, time = Shard.open(KEYS), unpack(ARGV)
if not Users.exists(ctx, user) then
  return { 'no_user', user }
end
time = time ~= '' and time or digits(Shard.now(ctx))
redis.call('ZADD', ctx.root .. 'reposters', 'GT', time, user)
return { 'ok', time }
