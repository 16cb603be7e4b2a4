#!lua flags=allow-oom
-- @effect repeatable
-- @include feed/call, feed/users, feed/writes/handles

-- Moves a user's handle to its new key, in the user's shard, unless they have another by now. It shows as before.
--
-- Options  those of `Handles.gate`; oldKey
-- Reply    ok, the old key's reservation if it has one | unchanged | taken | reserved, reservation | prepared, owner | again
local ctx, options = Call.open(KEYS, ARGV)
local user = Users.read(ctx, options.id)
local early = Handles.gate(ctx, options, not (user and user.handle_key == options.oldKey) and { 'unchanged' })
if early then
  return early
end
local reservation = Handles.free(ctx, user)
Handles.take(ctx, options)
redis.call('HSET', Users.key(ctx, user.id), 'handle', options.key, 'typed', user.handle)
return { 'ok', reservation }
