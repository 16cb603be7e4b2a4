#!lua flags=no-writes
-- @effect repeatable
-- @include feed/shard

-- Reads a stretch of a user's followers, or of their followees in this shard, by id.
--
-- ARGV  user, 'followers' or 'following', the id to go on past or '', how many
-- Reply: ok, then for each: the id, '1' unless that user is being deleted, and the follow's time or 0
local ctx, user, side, after, count = Shard.open(KEYS), unpack(ARGV)
local ids = redis.call('ZRANGEBYLEX', Shard.key(ctx, side, user), '(' .. after, '+', 'LIMIT', 0, count)
local reply = { 'ok' }
if ids[1] then
  local times = redis.call('ZMSCORE', Shard.key(ctx, side .. '-since', user), unpack(ids))
  local deleted = redis.call('SMISMEMBER', ctx.root .. 'unswept', unpack(ids))
  for at, id in ipairs(ids) do
    reply[at * 3 - 1], reply[at * 3], reply[at * 3 + 1] = id, tostring(1 - deleted[at]), times[at] or '0'
  end
end
return reply
