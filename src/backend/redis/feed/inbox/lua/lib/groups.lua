-- @include feed/shard, feed/work, feed/posts, feed/events, feed/cleanup

-- Stores the groups of an inbox. A notification stays in the shard of what caused it, so an action and its notification
-- are one commit, and a user's inbox is the merge of its parts. A *group* is named `<type>:<subject>`. Each part has:
--
--   inbox:<user>            its groups, by the stamp of their last notification
--   unread:<user>           those that are unread, likewise. The stamp is negative while the group is hidden
--   emptied:<user>          those that have no actor left, likewise
--   noticed:<user>          each group's *record*
--   actors:<user>\t<group>  a group's actors by stamp, which is negative for one who has been taken out
--   alerted:<actor>         `<user>\t<group>` for each of those
--   depends:<user>          the authors on whom it depends whether the unread groups show (lib/badge.lua)
--
-- A record is the group's time. In a group that can only have one actor, a tab and that actor follow, which saves the
-- key of its actors. A tab alone marks one of the application's groups that shows without any actor.
--
-- The application's groups have the type `app`, lie in the user's own shard, and also have fields in two hashes:
--
--   payloads:<user>         the application's type, a tab, and any data
--   linked:<user>           the id, author and time of the group's post, which may lie in another shard
local Groups = {}

Groups.IS_ABOUT_A_POST = { reaction = true, repost = true, reply = true, mention = true }
Groups.HAS_ONE_ACTOR = { reply = true, mention = true, follow_request = true, follow_accepted = true }

local MAX_GROUPS, MAX_ACTORS_AT_ONCE = 1000, 20

-- Takes a group out of the list and the badge.
function Groups.unlist(ctx, user, group)
  local unread = Shard.key(ctx, 'unread', user)
  redis.call('ZREM', Shard.key(ctx, 'inbox', user), group)
  if redis.call('ZREM', unread, group) == 1 then
    Events.emit(ctx, 'notification.removed', 'userId', user, 'notificationId', group)
    if redis.call('EXISTS', unread) == 0 then
      redis.call('DEL', Shard.key(ctx, 'depends', user))
    end
  end
end

-- Forgets a group altogether.
function Groups.drop(ctx, user, group)
  local record = redis.call('HGET', Shard.key(ctx, 'noticed', user), group)
  Work.spend(ctx, record and 25 or 3)
  if not record then
    return
  end
  Groups.unlist(ctx, user, group)
  redis.call('HDEL', Shard.key(ctx, 'noticed', user), group)
  redis.call('ZREM', Shard.key(ctx, 'emptied', user), group)
  if group:find('^app:') then
    redis.call('HDEL', Shard.key(ctx, 'payloads', user), group)
    redis.call('HDEL', Shard.key(ctx, 'linked', user), group)
  end
  local name, only_actor = user .. '\t' .. group, record:match('\t(.+)')
  local key = Shard.key(ctx, 'actors', name)
  local actors = only_actor and { only_actor } or redis.call('ZRANGE', key, 0, MAX_ACTORS_AT_ONCE)
  Work.spend(ctx, #actors * 3)
  if #actors > MAX_ACTORS_AT_ONCE then
    local scrap = Shard.stamp(ctx)
    redis.call('RENAME', key, Shard.key(ctx, 'scrap', scrap))
    return Cleanup.add(ctx, 'actors', scrap, user, group)
  end
  for _, actor in ipairs(actors) do
    redis.call('ZREM', Shard.key(ctx, 'alerted', actor), name)
  end
  redis.call('DEL', key)
end

-- Puts a group in the list 'inbox' or 'emptied', and drops the oldest if that is full. True if it is new there.
function Groups.list(ctx, list, user, group, stamp)
  local key = Shard.key(ctx, list, user)
  local is_new = redis.call('ZADD', key, stamp, group) == 1
  if is_new and redis.call('ZCARD', key) > MAX_GROUPS then
    local oldest = redis.call('ZRANGE', key, 0, 0, 'WITHSCORES')
    Groups.drop(ctx, user, oldest[1])
    if list == 'inbox' then
      redis.call('ZREMRANGEBYSCORE', Shard.key(ctx, 'depends', user), '-inf', '(' .. oldest[2])
    end
  end
  return is_new
end

-- Notes that an unread group shows only as long as this post and all above it do.
function Groups.depend_on(ctx, user, post, stamp)
  while post and post.dependant ~= user do
    post.dependant = user
    if post.author ~= user then
      redis.call('ZADD', Shard.key(ctx, 'depends', user), stamp, post.author)
    end
    post = post.parent and Posts.parent_of(ctx, post)
  end
end

-- Moves a group to the top and makes it unread. The caller stores `actor`, if there is one, among the group's actors.
function Groups.raise(ctx, user, group, record, actor, stamp)
  Events.emit(ctx, 'notification.added', 'userId', user, 'notificationId', group, 'actorId', actor)
  if actor then
    redis.call('ZADD', Shard.key(ctx, 'alerted', actor), '0', user .. '\t' .. group)
  end
  local is_known = redis.call('HSET', Shard.key(ctx, 'noticed', user), group, record) == 0
  redis.call('ZADD', Shard.key(ctx, 'unread', user), stamp, group)
  if Groups.list(ctx, 'inbox', user, group, stamp) and is_known then
    redis.call('ZREM', Shard.key(ctx, 'emptied', user), group)
  end
end

return Groups
