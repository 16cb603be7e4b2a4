#!lua flags=no-writes
-- @effect repeatable
-- @include feed/context, feed/tabs, feed/migrations/step

-- Finds the handles, topics and kinds of reaction whose keys may change: those with a sign, or with more than ASCII.
--
-- ARGV  the names of keys
-- Reply: ok, how many of them it has read, then three values for each find | unchanged
--
--   handle    the user        the handle's key
--   kind      a post's generation   the kind
--   timeline  ''              a topic's key, and so on for the three below
--   followed  the user
--   post      the post's generation
--   queued    ''
if is_done then
  return { 'unchanged' }
end
local reply = { 'ok', '0' }

local function consider(what, owner, name)
  spend(2)
  if name and (name:find('^[@# ]') or name:find('[^ -~]')) then
    local n = #reply
    reply[n + 1], reply[n + 2], reply[n + 3] = what, owner, name
  end
end

local READERS = {
  user = function(id)
    consider('handle', id, redis.call('HGET', key('user', id), 'handle'))
  end,

  topic = function(topic)
    consider('timeline', '', topic)
  end,

  topics = function(user)
    for _, entry in ipairs(redis.call('ZRANGE', key('topics', user), 0, -1)) do
      consider('followed', user, entry:match('[^\t]*'))
    end
  end,

  generation = function(generation)
    local record = redis.call('HMGET', key('life', generation), 'topics', 'reactions')
    for _, topic in ipairs(Tabs.split(record[1])) do
      consider('post', generation, topic)
    end
    for kind in pairs(cjson.decode(record[2] or '{}')) do
      consider('kind', generation, kind)
    end
  end,

  uncopied = function()
    for _, json in ipairs(redis.call('ZRANGE', root .. 'uncopied', 0, -1)) do
      local relationship = cjson.decode(json)
      consider('queued', '', relationship.kind == 'topic' and relationship.subject)
    end
  end,
}

for at, name in ipairs(ARGV) do
  local kind, id = name:match('([^:]*):?(.*)')
  READERS[kind](id)
  reply[2] = tostring(at)
  spend(6)
  if is_spent() then
    break
  end
end
return reply
