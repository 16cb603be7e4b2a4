#!lua flags=allow-oom
-- @effect repeatable
-- @include feed/shard, feed/work, feed/inbox/groups

-- Drops the groups of a user's inbox in this shard that newer ones in all shards have pushed out.
--
-- ARGV  user, the stamp of the oldest group to keep
-- Reply: ok | again
local ctx, user, older = Shard.open(KEYS), ARGV[1], '(' .. ARGV[2]
for _, group in ipairs(redis.call('ZRANGEBYSCORE', Shard.key(ctx, 'inbox', user), '-inf', older)) do
  if Work.is_spent(ctx) then
    return { 'again' }
  end
  Groups.drop(ctx, user, group)
end
redis.call('ZREMRANGEBYSCORE', Shard.key(ctx, 'depends', user), '-inf', older)
return { 'ok' }
