-- @include time, feed/shard, feed/work, feed/tabs, feed/events, feed/cleanup, feed/inbox/changes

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
local Inbox = {}

local MAX_GROUPS, MAX_ACTORS_AT_ONCE = 1000, 20

local function group_name(user, group)
  return user .. '\t' .. group
end

local function leave_inbox(ctx, user, group)
  redis.call('ZREM', Shard.key(ctx, 'inbox', user), group)
  if redis.call('ZREM', Shard.key(ctx, 'unread', user), group) == 1 then
    Events.emit(ctx, 'notification.removed', 'userId', user, 'notificationId', group)
  end
end

-- Forgets a group altogether.
function Inbox.drop_group(ctx, user, group)
  Work.spend(ctx, 3)
  if redis.call('HDEL', Shard.key(ctx, 'noticed', user), group) == 0 then
    return
  end
  leave_inbox(ctx, user, group)
  redis.call('ZREM', Shard.key(ctx, 'emptied', user), group)
  local name = group_name(user, group)
  local actors = redis.call('ZRANGE', Shard.key(ctx, 'actors', name), 0, MAX_ACTORS_AT_ONCE)
  Work.spend(ctx, 20 + #actors * 3)
  if #actors > MAX_ACTORS_AT_ONCE then
    local scrap = Shard.stamp(ctx)
    redis.call('RENAME', Shard.key(ctx, 'actors', name), Shard.key(ctx, 'scrap', scrap))
    return Cleanup.add(ctx, 'actors', scrap, user, group)
  end
  for _, actor in ipairs(actors) do
    redis.call('ZREM', Shard.key(ctx, 'alerted', actor), name)
  end
  redis.call('DEL', Shard.key(ctx, 'actors', name))
end

-- `list` is 'inbox' or 'emptied'.
local function put_group(ctx, list, user, group, stamp)
  redis.call('ZADD', Shard.key(ctx, list, user), stamp, group)
  for _, oldest in ipairs(redis.call('ZRANGE', Shard.key(ctx, list, user), 0, -MAX_GROUPS - 1)) do
    Inbox.drop_group(ctx, user, oldest)
  end
end

function Inbox.add_actor(ctx, user, group, actor, time)
  local name = group_name(user, group)
  local earlier = tonumber(redis.call('ZSCORE', Shard.key(ctx, 'actors', name), actor))
  if earlier and earlier > 0 then
    return
  end
  local place = redis.call('ZSCORE', Shard.key(ctx, 'emptied', user), group)
  redis.call('ZREM', Shard.key(ctx, 'emptied', user), group)
  if earlier then
    redis.call('ZADD', Shard.key(ctx, 'actors', name), digits(-earlier), actor)
  else
    place = Shard.stamp(ctx)
    Events.emit(ctx, 'notification.added', 'userId', user, 'notificationId', group, 'actorId', actor)
    redis.call('ZADD', Shard.key(ctx, 'actors', name), place, actor)
    redis.call('ZADD', Shard.key(ctx, 'alerted', actor), 0, name)
    redis.call('ZADD', Shard.key(ctx, 'unread', user), place, group)
    redis.call('HSET', Shard.key(ctx, 'noticed', user), group, time)
  end
  if place then
    put_group(ctx, 'inbox', user, group, place)
  end
end

-- An actor who `is_deleted` is not remembered.
function Inbox.take_out(ctx, user, group, actor, is_deleted)
  local actors = Shard.key(ctx, 'actors', group_name(user, group))
  local stamp = tonumber(redis.call('ZSCORE', actors, actor))
  Work.spend(ctx, 25)
  if not stamp then
    return
  elseif is_deleted then
    redis.call('ZREM', actors, actor)
  else
    redis.call('ZADD', actors, digits(-math.abs(stamp)), actor)
  end
  if redis.call('EXISTS', actors) == 0 then
    return Inbox.drop_group(ctx, user, group)
  end
  local place = redis.call('ZCOUNT', actors, '(0', '+inf') == 0 and redis.call('ZSCORE', Shard.key(ctx, 'inbox', user), group)
  if place then
    leave_inbox(ctx, user, group)
    put_group(ctx, 'emptied', user, group, place)
  end
end

-- The user's groups that an actor is in or was taken out of: all of them, or those of one type.
function Inbox.groups_with(ctx, user, actor, type)
  local from, to = Tabs.starting_with(user)
  if type then
    from, to = from .. type .. ':', '(' .. group_name(user, type) .. ';'
  end
  local groups = redis.call('ZRANGEBYLEX', Shard.key(ctx, 'alerted', actor), from, to)
  for at, name in ipairs(groups) do
    groups[at] = name:sub(#user + 2)
  end
  return groups
end

-- Removes a deleted user's inbox, and takes them out of others'. True if nothing is left.
function Inbox.sweep(ctx, user)
  redis.call('ZREM', Changes.key(ctx), user)
  local function drop_own(group)
    Inbox.drop_group(ctx, user, group)
  end
  return Cleanup.drain(ctx, Shard.key(ctx, 'alerted', user), function(name)
    local told, group = name:match('(.-)\t(.*)')
    Inbox.take_out(ctx, told, group, user, true)
  end) and Cleanup.drain(ctx, Shard.key(ctx, 'inbox', user), drop_own) and Cleanup.drain(ctx, Shard.key(ctx, 'emptied', user), drop_own)
end

-- The cleanup task of a large group that was dropped, and may have come back since. True if it has finished.
function Inbox.clean_actors(ctx, scrap, user, group)
  local name = group_name(user, group)
  return Cleanup.drain(ctx, Shard.key(ctx, 'scrap', scrap), function(actor)
    if not redis.call('ZSCORE', Shard.key(ctx, 'actors', name), actor) then
      redis.call('ZREM', Shard.key(ctx, 'alerted', actor), name)
    end
    Work.spend(ctx, 10)
  end)
end

return Inbox
