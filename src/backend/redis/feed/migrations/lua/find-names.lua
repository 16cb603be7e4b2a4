#!lua flags=no-writes
-- @effect repeatable
-- @include feed/shard, feed/work, feed/users, feed/reactions, feed/migrations/step

-- Finds the handles, topics and kinds of reaction whose keys may change: those with a sign, or with more than ASCII.
--
-- ARGV  the names of keys
-- Reply: ok, how many of them it has read, then three values for each find | unchanged
--
--   handle    the user        the handle's key
--   kind      a post's generation   the kind
--   timeline  ''              a topic's key, and so for the two below
--   followed  the user
--   queued    ''
local ctx = Step.open(KEYS, ARGV)
if not ctx then
  return { 'unchanged' }
end
local reply = { 'ok', '0' }

local function consider(what, owner, name)
  Work.spend(ctx, 2)
  if name and (name:find('^[@# ]') or name:find('[^ -~]')) then
    local n = #reply
    reply[n + 1], reply[n + 2], reply[n + 3] = what, owner, name
  end
end

local READERS = {
  account = function(id)
    consider('handle', id, redis.call('HGET', Users.key(ctx, id), 'handle'))
  end,

  topic = function(topic)
    consider('timeline', '', topic)
  end,

  topics = function(user)
    for _, entry in ipairs(redis.call('ZRANGE', Shard.key(ctx, 'topics', user), 0, -1)) do
      consider('followed', user, entry:match('[^\t]*'))
    end
  end,

  counts = function(generation)
    for kind in pairs(Reactions.tally(ctx, { generation = generation })) do
      consider('kind', generation, kind)
    end
  end,

  uncopied = function()
    for _, json in ipairs(redis.call('ZRANGE', ctx.root .. 'uncopied', 0, -1)) do
      local change = cjson.decode(json)
      consider('queued', '', change.kind == 'topic' and change.subject)
    end
  end,
}

for at, name in ipairs(ARGV) do
  local kind, id = name:match('([^:]*):?(.*)')
  READERS[kind](id)
  reply[2] = tostring(at)
  Work.spend(ctx, 6)
  if Work.is_spent(ctx) then
    break
  end
end
return reply
