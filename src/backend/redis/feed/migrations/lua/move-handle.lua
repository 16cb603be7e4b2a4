#!lua flags=allow-oom
-- @effect repeatable
-- @include feed/context, feed/users, feed/writes/fields, feed/writes/handles, feed/writes/intents

-- Moves a user's handle to its new key, in the user's shard, unless they have another by now. It shows as before.
--
-- ARGV  step (lib/intents.lua), token, id, the old key, the new key
-- Reply: ok, the old key's reservation, if it has one | unchanged | taken | elsewhere, reservation | prepared | again
local step, token, id, old, new = unpack(ARGV)
local user, old_token = key('user', id), handle_token(id, old)
local early = pass_gate(step, id, token, not old_token and { 'unchanged' })
  or step == 'whole' and handle_in_the_way(new)
if early then
  return early
end

if Users.find_handle(ctx, old) == id then
  redis.call('DEL', key('handle', old))
end
if step == 'commit' then
  redis.call('HSET', user, 'claim', token)
else
  redis.call('SET', key('handle', new), id)
end
local typed = redis.call('HGET', user, 'typed') or old
redis.call('HSET', user, 'handle', new)
put_field(user, 'typed', typed ~= new and typed or '')
return { 'ok', id .. ' ' .. old_token }
