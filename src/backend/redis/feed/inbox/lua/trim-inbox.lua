#!lua flags=allow-oom
-- @effect repeatable
-- @include feed/context, feed/inbox/inbox

-- Drops the groups of a user's inbox in this shard that newer ones in all shards have pushed out.
--
-- ARGV  user, the stamp of the oldest group to keep
-- Reply: ok | again
local user = ARGV[1]
for _, group in ipairs(redis.call('ZRANGEBYSCORE', key('inbox', user), '-inf', '(' .. ARGV[2])) do
  if is_spent() then
    return { 'again' }
  end
  Inbox.drop_group(ctx, user, group)
end
return { 'ok' }
