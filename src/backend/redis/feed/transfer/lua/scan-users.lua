#!lua flags=no-writes
-- @effect repeatable
-- @include feed/shard, feed/users

-- Reads a stretch of this shard's users, by id.
--
-- ARGV  the id after which to start, or ''
-- Reply: ok, the id to go on after or '', then the id and the handle of each user
local BATCH = 1000
local ctx = Shard.open(KEYS)
local ids = redis.call('ZRANGEBYLEX', ctx.root .. 'users', '(' .. ARGV[1], '+', 'LIMIT', 0, BATCH)
local reply = { 'ok', ids[BATCH] or '' }
for _, id in ipairs(ids) do
  local user = redis.call('HMGET', Users.key(ctx, id), 'handle', 'typed')
  if user[1] then
    reply[#reply + 1], reply[#reply + 2] = id, user[2] or user[1]
  end
end
return reply
