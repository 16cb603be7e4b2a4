-- @include time, feed/shard, feed/work, feed/tabs, feed/users, feed/cleanup, feed/inbox/groups, feed/inbox/changes

-- Takes notifications back (lib/groups.lua has the keys).
local Inbox = {}

Inbox.drop_group = Groups.drop

-- An actor who `is_deleted` is not remembered.
function Inbox.take_out(ctx, user, group, actor, is_deleted)
  local record = redis.call('HGET', Shard.key(ctx, 'noticed', user), group)
  local actors = Shard.key(ctx, 'actors', user .. '\t' .. group)
  local stamp = record and tonumber(redis.call('ZSCORE', actors, actor))
  Work.spend(ctx, 25)
  if not stamp then
    return record and record:match('\t(.+)') == actor and Groups.drop(ctx, user, group)
  end
  -- The data is the newest actor's, and must not pass for another's.
  local payloads = group:find('^app:') and Shard.key(ctx, 'payloads', user)
  if payloads and redis.call('ZREVRANGE', actors, 0, 0)[1] == actor then
    redis.call('HSET', payloads, group, (redis.call('HGET', payloads, group):match('[^\t]*\t')))
  end
  if is_deleted then
    redis.call('ZREM', actors, actor)
  else
    redis.call('ZADD', actors, digits(-math.abs(stamp)), actor)
  end

  local newest = redis.call('ZREVRANGE', actors, 0, 0, 'WITHSCORES')
  if record:find('\t$') then
    return
  elseif not newest[1] then
    Groups.drop(ctx, user, group)
  elseif tonumber(newest[2]) < 0 then
    local place = redis.call('ZSCORE', Shard.key(ctx, 'inbox', user), group)
    if place then
      Groups.unlist(ctx, user, group)
      Groups.list(ctx, 'emptied', user, group, place)
    end
  elseif Users.is_suspended(ctx, newest[1]) then
    Changes.note(ctx, user)
  end
end

-- The user's groups that an actor is in or was taken out of: all of them, or those of one type.
function Inbox.groups_with(ctx, user, actor, type)
  local from, to = Tabs.starting_with(user)
  if type then
    from, to = from .. type .. ':', '(' .. user .. '\t' .. type .. ';'
  end
  local groups = redis.call('ZRANGEBYLEX', Shard.key(ctx, 'alerted', actor), from, to)
  for at, name in ipairs(groups) do
    groups[at] = name:sub(#user + 2)
  end
  return groups
end

-- Removes a deleted user's inbox, and their part in others'. True if nothing is left.
function Inbox.sweep(ctx, user)
  local function take_out(name)
    local owner, group = name:match('(.-)\t(.*)')
    Inbox.take_out(ctx, owner, group, user, true)
  end
  local function drop(group)
    Groups.drop(ctx, user, group)
  end
  local is_done = Cleanup.drain(ctx, Shard.key(ctx, 'alerted', user), take_out)
    and Cleanup.drain(ctx, Shard.key(ctx, 'inbox', user), drop)
    and Cleanup.drain(ctx, Shard.key(ctx, 'emptied', user), drop)
  if is_done then
    redis.call('UNLINK', Shard.key(ctx, 'silenced', user), Shard.key(ctx, 'notified', user))
    redis.call('ZREM', Changes.key(ctx), user)
  end
  return is_done
end

-- The cleanup task of a group that was dropped with many actors. It may have come back since. True when it is done.
function Inbox.clean_actors(ctx, scrap, user, group)
  local name = user .. '\t' .. group
  return Cleanup.drain(ctx, Shard.key(ctx, 'scrap', scrap), function(actor)
    if not redis.call('ZSCORE', Shard.key(ctx, 'actors', name), actor) then
      redis.call('ZREM', Shard.key(ctx, 'alerted', actor), name)
    end
    Work.spend(ctx, 10)
  end)
end

return Inbox
