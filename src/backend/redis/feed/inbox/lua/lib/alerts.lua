-- @include time, feed/shard, feed/reads/visibility, feed/inbox/groups, feed/inbox/changes

-- Notifies users of what `me` does.
local Alerts = {}

local function may_hear(ctx, user, post)
  if ctx.is_trusted or user == ctx.me then
    return false
  end
  local visibility = Visibility.of(ctx, user)
  -- Authors see their own first posts, and `me` could not have acted on one across a block.
  local is_own = post and post.author == user and not post.parent
  return not visibility.mutes(ctx.me) and (is_own or not visibility.hides(ctx.me) and (not post or visibility.sees(post)))
end

-- Comes before a write that may notify these users about a reply. Gives the question to send first, if there is one.
function Alerts.ask(ctx, users, post)
  for _, user in ipairs(post.parent and not ctx.is_only_shard and users or {}) do
    may_hear(ctx, user, post)
  end
  return Visibility.question(ctx)
end

-- An actor who was taken out is remembered, and so is a group that this emptied. So doing the same again only puts
-- them back where they were.
local function put_back(ctx, user, group, actors)
  local stamp = tonumber(redis.call('ZSCORE', actors, ctx.me))
  if stamp > 0 then
    return
  end
  redis.call('ZADD', actors, digits(-stamp), ctx.me)
  local place = redis.call('ZSCORE', Shard.key(ctx, 'emptied', user), group)
  if place then
    redis.call('ZREM', Shard.key(ctx, 'emptied', user), group)
    Groups.list(ctx, 'inbox', user, group, place)
  elseif tonumber(redis.call('ZSCORE', Shard.key(ctx, 'unread', user), group) or 0) < 0 then
    Changes.note(ctx, user)
  end
end

-- `post` is the one that the group is about, if any.
function Alerts.send(ctx, user, group, time, post)
  local type = group:match('[^:]*')
  if not may_hear(ctx, user, post) or redis.call('ZSCORE', Shard.key(ctx, 'silenced', user), type) then
    return
  end
  local stamp, actors = Shard.stamp(ctx), Shard.key(ctx, 'actors', user .. '\t' .. group)
  if Groups.HAS_ONE_ACTOR[type] then
    time = time .. '\t' .. ctx.me
  elseif redis.call('ZADD', actors, 'NX', stamp, ctx.me) == 0 then
    return put_back(ctx, user, group, actors)
  end
  Groups.raise(ctx, user, group, time, ctx.me, stamp)
  Groups.depend_on(ctx, user, post, stamp)
end

return Alerts
