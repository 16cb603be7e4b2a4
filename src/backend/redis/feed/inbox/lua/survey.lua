#!lua flags=no-writes,allow-cross-slot-keys
-- @effect repeatable
-- @include time, feed/shard, feed/reads/round, feed/inbox/changes, feed/inbox/badge

-- Surveys the parts of `me`'s inbox in some shards: their badges, and which groups a page could have. It judges no group.
--
-- Options: `count`, how many groups to name; `from`, the highest stamp that they may have
-- Reply: ok, then for each shard what `Part::read` reads
local ctx, options, early = Round.open(KEYS, ARGV)
if early then
  return early
end
local me, reply = ctx.me, { 'ok' }

local function add(value)
  reply[#reply + 1] = type(value) == 'number' and digits(value) or value
end

-- The posts of the application's groups that the badge counts. They may lie anywhere, so the caller judges them.
local function linked_posts(shard, unread)
  local linked, posts = Shard.key(shard, 'linked', me), {}
  local groups = redis.call('EXISTS', linked) == 1 and redis.call('ZRANGEBYSCORE', unread, 0, '+inf') or {}
  for _, post in ipairs(groups[1] and redis.call('HMGET', linked, unpack(groups)) or {}) do
    posts[#posts + 1] = post or nil
  end
  return posts
end

local function newest_groups(inbox)
  local from, count = options.from, options.count
  local ties = from and redis.call('ZCOUNT', inbox, from, from) or 0
  return count > 0 and redis.call('ZREVRANGEBYSCORE', inbox, from or '+inf', '-inf', 'WITHSCORES', 'LIMIT', 0, count + ties)
end

for _, shard in ipairs(ctx.shards) do
  local inbox, unread = Shard.key(shard, 'inbox', me), Shard.key(shard, 'unread', me)
  local size = redis.call('ZCARD', inbox)
  add(not ctx.is_only_shard and redis.call('ZSCORE', Changes.key(shard), me) or '0')
  add(size)
  if size > 0 then
    local groups = newest_groups(inbox) or {}
    add(not options.from and groups[2] or redis.call('ZREVRANGE', inbox, 0, 0, 'WITHSCORES')[2])
    add(groups)
    local count, has_unread = Badge.count(unread)
    local judged_at = has_unread and Badge.judged_at(shard)
    add(count)
    add(judged_at or 0)
    add(has_unread and Badge.is_stale(shard, judged_at) and '1' or '0')
    add(count > 0 and linked_posts(shard, unread) or {})
  end
end
return reply
