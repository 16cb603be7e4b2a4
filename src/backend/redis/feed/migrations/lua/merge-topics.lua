#!lua flags=allow-oom
-- @effect repeatable
-- @include feed/context, feed/tabs, feed/migrations/step

-- Moves topics to their new keys, in each place where find-names.lua met them.
--
-- ARGV  for each, the place and its owner as find-names.lua gave them, the old key and the new key
-- Reply: ok | again, the ARGV to go on with | unchanged
local POSTS_PER_MOVE = 200
if is_done then
  return { 'unchanged' }
end

-- Each gives true if more is left.
local MOVERS = {
  timeline = function(_, old, new)
    local rows = redis.call('ZPOPMIN', key('topic', old), POSTS_PER_MOVE)
    for at = 1, #rows, 2 do
      redis.call('ZADD', key('topic', new), 'GT', rows[at + 1], rows[at])
    end
    spend(#rows * 3)
    return #rows == POSTS_PER_MOVE * 2
  end,

  followed = function(user, old, new)
    local topics = key('topics', user)
    local entry = redis.call('ZRANGEBYLEX', topics, Tabs.starting_with(old))[1]
    if entry then
      if redis.call('ZLEXCOUNT', topics, Tabs.starting_with(new)) == 0 then
        redis.call('ZADD', topics, 0, new .. entry:sub(#old + 1))
      end
      redis.call('ZREM', topics, entry)
    end
  end,

  post = function(generation, old, new)
    local topics, is_listed = {}, {}
    for _, stored in ipairs(Tabs.split(redis.call('HGET', key('life', generation), 'topics'))) do
      local topic = stored == old and new or stored
      topics[#topics + 1] = not is_listed[topic] and topic or nil
      is_listed[topic] = true
    end
    if topics[1] then
      redis.call('HSET', key('life', generation), 'topics', table.concat(topics, '\t'))
    end
  end,

  queued = function(_, old, new)
    local queue = root .. 'uncopied'
    for _, json in ipairs(redis.call('ZRANGE', queue, 0, -1)) do
      local relationship = cjson.decode(json)
      if relationship.kind == 'topic' and relationship.subject == old then
        relationship.subject = new
        redis.call('ZREM', queue, json)
        redis.call('ZADD', queue, relationship.stamp, cjson.encode(relationship))
      end
      spend(5)
    end
  end,
}

local at = 1
while ARGV[at] do
  if is_spent() then
    return { 'again', unpack(ARGV, at) }
  end
  at = MOVERS[ARGV[at]](unpack(ARGV, at + 1, at + 3)) and at or at + 4
  spend(20)
end
return { 'ok' }
