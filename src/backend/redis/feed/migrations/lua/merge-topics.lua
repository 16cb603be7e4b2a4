#!lua flags=allow-oom
-- @effect repeatable
-- @include feed/shard, feed/work, feed/tabs, feed/posts, feed/writes/records, feed/migrations/step

-- Moves topics to their new keys, in each place where find-names.lua met them.
--
-- ARGV  for each, the place and its owner as find-names.lua gave them, the old key and the new key
-- Reply: ok | again, the ARGV to go on with | unchanged
local POSTS_PER_MOVE = 50
local ctx = Step.open(KEYS, ARGV)
if not ctx then
  return { 'unchanged' }
end

-- Each gives true if more is left.
local MOVERS = {
  timeline = function(_, old, new)
    local rows = redis.call('ZPOPMIN', Shard.key(ctx, 'topic', old), POSTS_PER_MOVE)
    for at = 1, #rows, 2 do
      local post = Posts.read(ctx, rows[at])
      if post then
        local keys, is_listed = {}, {}
        for _, stored in ipairs(Posts.topic_keys(ctx, post)) do
          local topic = stored == old and new or stored
          keys[#keys + 1], is_listed[topic] = not is_listed[topic] and topic or nil, true
        end
        post.keys = table.concat(keys, '\t')
        Records.save(ctx, post)
        redis.call('ZADD', Shard.key(ctx, 'topic', new), post.time, post.id)
        Work.spend(ctx, 15 + #post.record / 128)
      end
    end
    return #rows == POSTS_PER_MOVE * 2
  end,

  followed = function(user, old, new)
    local topics = Shard.key(ctx, 'topics', user)
    local entry = redis.call('ZRANGEBYLEX', topics, Tabs.starting_with(old))[1]
    if entry then
      if redis.call('ZLEXCOUNT', topics, Tabs.starting_with(new)) == 0 then
        redis.call('ZADD', topics, 0, new .. entry:sub(#old + 1))
      end
      redis.call('ZREM', topics, entry)
    end
  end,

  queued = function(_, old, new)
    local queue = ctx.root .. 'uncopied'
    for _, json in ipairs(redis.call('ZRANGE', queue, 0, -1)) do
      local change = cjson.decode(json)
      if change.kind == 'topic' and change.subject == old then
        change.subject = new
        redis.call('ZREM', queue, json)
        redis.call('ZADD', queue, change.stamp, cjson.encode(change))
      end
      Work.spend(ctx, 5)
    end
  end,
}

local at = 1
while ARGV[at] do
  if Work.is_spent(ctx) then
    return { 'again', unpack(ARGV, at) }
  end
  at = MOVERS[ARGV[at]](unpack(ARGV, at + 1, at + 3)) and at or at + 4
  Work.spend(ctx, 20)
end
return { 'ok' }
