#!lua flags=allow-oom
-- @effect repeatable
-- @include feed/context, feed/tabs, feed/events, feed/cleanup, feed/inbox/inbox, feed/writes/clearing
-- @include feed/writes/reacting

-- Does as many of this shard's tasks (lib/tasks.lua) as one script may, and lists what is to be done in others.
--
-- ARGV  each post id that has been released since the last call, with its reservation
-- Reply: ok, or again if tasks are left; '1' if there are relationships to copy; a deleted user to sweep or '';
--        then each post id to release, with its reservation
local has_events = Events.open(ctx, KEYS, ARGV)
if has_events then
  return has_events
end
local tasks, unreleased = root .. 'chores', root .. 'unreleased'
local MAX_TO_RELEASE = 500

-- What a post that has this id now must keep.
local function heir_of(id)
  return redis.call('HGET', key('post', id), 'life')
end

-- Each says whether it has finished.
local TASKS = {}

function TASKS.life(generation)
  local record = key('life', generation)
  local id, author, claim, topics, mentions, parent_author =
    unpack(redis.call('HMGET', record, 'id', 'author', 'claim', 'topics', 'mentions', 'parentAuthor'))
  if not id then
    return true
  end
  local heir = heir_of(id)
  local kept = '\t' .. (heir and redis.call('HGET', key('life', heir), 'topics') or '') .. '\t'
  for _, topic in ipairs(Tabs.split(topics)) do
    if not kept:find('\t' .. topic .. '\t', 1, true) then
      redis.call('ZREM', key('topic', topic), id)
    end
  end
  Inbox.drop_group(ctx, author, 'reaction:' .. generation)
  Inbox.drop_group(ctx, author, 'repost:' .. generation)
  if parent_author then
    Inbox.drop_group(ctx, parent_author, 'reply:' .. generation)
  end
  for _, user in ipairs(Tabs.split(mentions)) do
    Inbox.drop_group(ctx, user, 'mention:' .. generation)
  end
  for kind in pairs(reaction_counts(generation)) do
    Cleanup.add(ctx, 'marks', generation, id, kind)
    spend(10)
  end
  Cleanup.add(ctx, 'marks', generation, id)
  Cleanup.add(ctx, 'replies', generation)
  if claim ~= '' then
    redis.call('ZADD', unreleased, 0, id .. '\t' .. claim)
  end
  redis.call('DEL', record)
  spend(60)
  return true
end

function TASKS.marks(generation, id, kind)
  local name, heir = mark_name(generation, kind or ''), not kind and heir_of(id)
  return Cleanup.drain(ctx, key('marked', name), function(user)
    redis.call('ZREM', key('marks', user), name)
    if not kind and not has_mark(user, heir, '') then
      unlist_repost(user, id)
    end
    spend(kind and 8 or 20)
  end)
end

function TASKS.replies(generation)
  return Cleanup.drain(ctx, key('replies', generation), function(id)
    remove_post(id)
    spend(60)
  end)
end

function TASKS.actors(...)
  return Inbox.clean_actors(ctx, ...)
end

for at = 1, #ARGV, 2 do
  redis.call('ZREM', unreleased, ARGV[at] .. '\t' .. ARGV[at + 1])
end
while not is_spent() do
  local task = Tabs.split(redis.call('LINDEX', tasks, 0))
  if not task[1] then
    break
  elseif TASKS[task[1]](unpack(task, 2)) then
    redis.call('LPOP', tasks)
  end
  spend(12)
end

local has_stances, deleted = redis.call('EXISTS', root .. 'uncopied'), redis.call('SRANDMEMBER', deleting)
local reply = { redis.call('EXISTS', tasks, unreleased) > 0 and 'again' or 'ok', tostring(has_stances), deleted or '' }
for _, entry in ipairs(redis.call('ZRANGE', unreleased, 0, MAX_TO_RELEASE - 1)) do
  reply[#reply + 1], reply[#reply + 2] = entry:match('(.*)\t(.*)')
end
if reply[1] == 'ok' and has_stances == 0 and not deleted then
  redis.call('ZREM', expiring, Cleanup.ENTRY)
end
return reply
