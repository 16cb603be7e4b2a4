#!lua flags=no-writes
-- @effect repeatable
-- @include feed/shard, feed/work, feed/spaces

-- Reads a stretch of this shard's own spaces, by id.
--
-- ARGV  '', the id to go on past or ''
-- Reply: ok, where this stretch ends or '', then 'space' and each space
local BATCH = 200
local ctx, reply = Shard.open(KEYS), { 'ok', '' }
for at, id in ipairs(redis.call('ZRANGEBYLEX', ctx.root .. 'spaces', '(' .. ARGV[2], '+', 'LIMIT', 0, BATCH)) do
  reply[#reply + 1] = 'space'
  Spaces.append(ctx, reply, Spaces.read(ctx, id))
  Work.spend(ctx, 10 + #reply[#reply] / 32)
  if at == BATCH or Work.is_spent(ctx) then
    reply[2] = id
    break
  end
end
return reply
