-- @include time, feed/shard, feed/work, feed/viewer/announce, feed/viewer/chores, feed/viewer/lists
-- @include feed/viewer/stamps

-- Notifications stay in the shard of what caused them, so an action and its notification are one commit. A user's
-- inbox is the merge of its parts. A *group* is named `<type>:<subject>`, and each part has:
--
--   inbox:<user>            its groups, by the stamp of their last new actor
--   unread:<user>           those of them that are unread, likewise
--   emptied:<user>          those that have no actor left, likewise
--   noticed:<user>          each group's time
--   actors:<user>\t<group>  a group's actors by stamp, which is negative for one who has been taken out
--   alerted:<actor>         `<user>\t<group>` for each of those
--
-- An actor who was taken out is remembered, and so is a group that this emptied, so that doing the same again
-- only puts them back where they were.
local MAX_GROUPS, MAX_ACTORS_AT_ONCE = 1000, 20

local function group_name(user, group)
  return user .. '\t' .. group
end

local function leave_inbox(user, group)
  redis.call('ZREM', key('inbox', user), group)
  if redis.call('ZREM', key('unread', user), group) == 1 then
    announce('notification.removed', 'userId', user, 'notificationId', group)
  end
end

-- Forgets a group altogether.
local function drop_group(user, group)
  spend(3)
  if redis.call('HDEL', key('noticed', user), group) == 0 then
    return
  end
  leave_inbox(user, group)
  redis.call('ZREM', key('emptied', user), group)
  local name = group_name(user, group)
  local actors = redis.call('ZRANGE', key('actors', name), 0, MAX_ACTORS_AT_ONCE)
  spend(20 + #actors * 3)
  if #actors > MAX_ACTORS_AT_ONCE then
    local scrap = next_stamp()
    redis.call('RENAME', key('actors', name), key('scrap', scrap))
    return add_chore('actors', scrap, user, group)
  end
  for _, actor in ipairs(actors) do
    redis.call('ZREM', key('alerted', actor), name)
  end
  redis.call('DEL', key('actors', name))
end

-- `list` is 'inbox' or 'emptied'.
local function put_group(list, user, group, stamp)
  redis.call('ZADD', key(list, user), stamp, group)
  for _, oldest in ipairs(redis.call('ZRANGE', key(list, user), 0, -MAX_GROUPS - 1)) do
    drop_group(user, oldest)
  end
end

local function add_actor(user, group, actor, time)
  local name = group_name(user, group)
  local earlier = tonumber(redis.call('ZSCORE', key('actors', name), actor))
  if earlier and earlier > 0 then
    return
  end
  local place = redis.call('ZSCORE', key('emptied', user), group)
  redis.call('ZREM', key('emptied', user), group)
  if earlier then
    redis.call('ZADD', key('actors', name), digits(-earlier), actor)
  else
    place = next_stamp()
    announce('notification.added', 'userId', user, 'notificationId', group, 'actorId', actor)
    redis.call('ZADD', key('actors', name), place, actor)
    redis.call('ZADD', key('alerted', actor), 0, name)
    redis.call('ZADD', key('unread', user), place, group)
    redis.call('HSET', key('noticed', user), group, time)
  end
  if place then
    put_group('inbox', user, group, place)
  end
end

-- An actor who `is_deleted` is not remembered.
local function take_out(user, group, actor, is_deleted)
  local actors = key('actors', group_name(user, group))
  local stamp = tonumber(redis.call('ZSCORE', actors, actor))
  spend(25)
  if not stamp then
    return
  elseif is_deleted then
    redis.call('ZREM', actors, actor)
  else
    redis.call('ZADD', actors, digits(-math.abs(stamp)), actor)
  end
  if redis.call('EXISTS', actors) == 0 then
    return drop_group(user, group)
  end
  local place = redis.call('ZCOUNT', actors, '(0', '+inf') == 0 and redis.call('ZSCORE', key('inbox', user), group)
  if place then
    leave_inbox(user, group)
    put_group('emptied', user, group, place)
  end
end

-- The user's groups that an actor is in or was taken out of: all of them, or those of one type.
local function groups_with(user, actor, type)
  local from, to = starting_with(user)
  if type then
    from, to = from .. type .. ':', '(' .. group_name(user, type) .. ';'
  end
  local groups = redis.call('ZRANGEBYLEX', key('alerted', actor), from, to)
  for at, name in ipairs(groups) do
    groups[at] = name:sub(#user + 2)
  end
  return groups
end
