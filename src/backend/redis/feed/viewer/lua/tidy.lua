#!lua flags=allow-oom
-- @effect repeatable
-- @include feed/shard, feed/work, feed/clearing, feed/viewer/chores, feed/viewer/inbox, feed/viewer/lists
-- @include feed/viewer/marks, feed/viewer/sweep

-- Does as many of this shard's chores (lib/chores.lua) as one script may, and lists what is to be done in others.
--
-- ARGV  each post id that has been released since the last call, with its reservation
-- Reply: ok, or again if chores are left; '1' if there are stances to copy; a deleted user to sweep or '';
--        then each post id to release, with its reservation
local chores, unreleased = root .. 'chores', root .. 'unreleased'
local MAX_TO_RELEASE = 500

-- What a post that has this id now must keep.
local function heir_of(id)
  return redis.call('HGET', key('post', id), 'life')
end

-- Each says whether it has finished.
local CHORES = {}

function CHORES.life(life)
  local record = key('life', life)
  local id, author, claim, topics, mentions, parent_author =
    unpack(redis.call('HMGET', record, 'id', 'author', 'claim', 'topics', 'mentions', 'parentAuthor'))
  if not id then
    return true
  end
  local heir = heir_of(id)
  local kept = '\t' .. (heir and redis.call('HGET', key('life', heir), 'topics') or '') .. '\t'
  for _, topic in ipairs(split(topics)) do
    if not kept:find('\t' .. topic .. '\t', 1, true) then
      redis.call('ZREM', key('topic', topic), id)
    end
  end
  drop_group(author, 'reaction:' .. life)
  drop_group(author, 'repost:' .. life)
  if parent_author then
    drop_group(parent_author, 'reply:' .. life)
  end
  for _, user in ipairs(split(mentions)) do
    drop_group(user, 'mention:' .. life)
  end
  for kind in pairs(reaction_counts(life)) do
    add_chore('marks', life, id, kind)
    spend(10)
  end
  add_chore('marks', life, id)
  add_chore('replies', life)
  if claim ~= '' then
    redis.call('ZADD', unreleased, 0, id .. '\t' .. claim)
  end
  redis.call('DEL', record)
  spend(60)
  return true
end

function CHORES.marks(life, id, kind)
  local name, heir = mark_name(life, kind or ''), not kind and heir_of(id)
  return drain(key('marked', name), function(user)
    redis.call('ZREM', key('marks', user), name)
    if not kind and not has_mark(user, heir, '') then
      unlist_repost(user, id)
    end
    spend(kind and 8 or 20)
  end)
end

function CHORES.replies(life)
  return drain(key('replies', life), function(id)
    remove_post(id)
    spend(60)
  end)
end

-- The group may have come back since it was dropped.
function CHORES.actors(scrap, user, group)
  local name = group_name(user, group)
  return drain(key('scrap', scrap), function(actor)
    if not redis.call('ZSCORE', key('actors', name), actor) then
      redis.call('ZREM', key('alerted', actor), name)
    end
    spend(10)
  end)
end

for at = 1, #ARGV, 2 do
  redis.call('ZREM', unreleased, ARGV[at] .. '\t' .. ARGV[at + 1])
end
while not is_spent() do
  local chore = split(redis.call('LINDEX', chores, 0))
  if not chore[1] then
    break
  elseif CHORES[chore[1]](unpack(chore, 2)) then
    redis.call('LPOP', chores)
  end
  spend(12)
end

local has_stances, deleted = redis.call('EXISTS', root .. 'uncopied'), redis.call('SRANDMEMBER', deleting)
local reply = { redis.call('EXISTS', chores, unreleased) > 0 and 'again' or 'ok', tostring(has_stances), deleted or '' }
for _, entry in ipairs(redis.call('ZRANGE', unreleased, 0, MAX_TO_RELEASE - 1)) do
  reply[#reply + 1], reply[#reply + 2] = entry:match('(.*)\t(.*)')
end
if reply[1] == 'ok' and has_stances == 0 and not deleted then
  redis.call('ZREM', expiring, CHORES_ENTRY)
end
return reply
