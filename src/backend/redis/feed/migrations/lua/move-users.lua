#!lua flags=allow-oom
-- @effect repeatable
-- @include feed/shard, feed/users, feed/migrations/step

-- Moves each user's hash from `user:<id>`, and lists them in `users`.
--
-- ARGV and reply as `Step.visit` has them, or unchanged
local ctx = Step.open(KEYS, ARGV)
if not ctx then
  return { 'unchanged' }
end
return Step.visit(ctx, ARGV, {
  user = function(id)
    if redis.call('EXISTS', Shard.key(ctx, 'user', id)) == 1 then
      redis.call('RENAME', Shard.key(ctx, 'user', id), Users.key(ctx, id))
      redis.call('ZADD', ctx.root .. 'users', 0, id)
    end
  end,
})
