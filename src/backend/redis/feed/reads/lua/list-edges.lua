#!lua flags=no-writes
-- @effect repeatable
-- @include feed/shard, feed/users

-- Reads a batch of a user's edges in this shard, by id, without this shard's deleted users.
--
-- ARGV  user, '1' in the user's own shard, 'following' or 'followers', the id to start after, count
-- Reply: ok, the id to go on after or '', then the ids | no_user, id
local ctx = Shard.open(KEYS)
local user, is_home, side, after, count = unpack(ARGV)
if is_home == '1' and not Users.exists(ctx, user) then
  return { 'no_user', user }
end
local ids = redis.call('ZRANGEBYLEX', Shard.key(ctx, side, user), '(' .. after, '+', 'LIMIT', 0, count)
local reply = { 'ok', ids[tonumber(count)] or '' }
local hidden = ids[1] and redis.call('SMISMEMBER', ctx.root .. 'unswept', unpack(ids))
for i, id in ipairs(ids) do
  if hidden[i] == 0 then
    reply[#reply + 1] = id
  end
end
return reply
