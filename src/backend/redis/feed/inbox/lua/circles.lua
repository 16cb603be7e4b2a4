#!lua flags=no-writes
-- @effect repeatable
-- @include feed/shard, feed/work

-- For each of some viewers, names their followees in this shard who may have reposted a post.
--
-- ARGV  the users who may have, as JSON, or '' for all who have ever reposted; then the viewers
-- Reply: ok, then for each viewer whom it has come to, those followees with tabs between
local ctx, reply = Shard.open(KEYS), { 'ok' }
local candidates = ARGV[1] ~= '' and cjson.decode(ARGV[1])
for at = 2, #ARGV do
  if Work.is_spent(ctx) then
    break
  end
  local following, circle = Shard.key(ctx, 'following', ARGV[at]), {}
  if candidates then
    for n, score in ipairs(redis.call('ZMSCORE', following, unpack(candidates))) do
      circle[#circle + 1] = score and candidates[n] or nil
    end
  else
    circle = redis.call('ZINTER', 2, following, ctx.root .. 'reposters')
  end
  reply[at] = table.concat(circle, '\t')
  Work.spend(ctx, 4 + #(candidates or circle))
end
return reply
