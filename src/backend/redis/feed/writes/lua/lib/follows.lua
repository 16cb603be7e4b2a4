-- @include feed/shard, feed/events, feed/relationships, feed/inbox/changes, feed/inbox/inbox

-- Follows and requests to follow, in the followee's shard. Each has two halves. A follow's are kept twice: with the
-- score 0, to be paged by id, and by their time. Each function says whether it changed anything.
local Follows = {}

-- Puts both halves of a relationship at a score or, without one, removes them.
function Follows.set_halves(ctx, side, mirror, user, other, score)
  if score then
    redis.call('ZADD', Shard.key(ctx, side, user), score, other)
    redis.call('ZADD', Shard.key(ctx, mirror, other), score, user)
  else
    redis.call('ZREM', Shard.key(ctx, side, user), other)
    redis.call('ZREM', Shard.key(ctx, mirror, other), user)
  end
end

function Follows.is_requested(ctx, follower, followee)
  return redis.call('ZSCORE', Shard.key(ctx, 'requests', followee), follower)
end

-- `event` is left out where the request ends by becoming a follow.
function Follows.end_request(ctx, follower, followee, event)
  if not Follows.is_requested(ctx, follower, followee) then
    return false
  elseif event then
    Events.emit(ctx, event, 'followerId', follower, 'followeeId', followee)
  end
  Follows.set_halves(ctx, 'requested', 'requests', follower, followee)
  Inbox.take_out(ctx, followee, 'follow_request:' .. follower, follower)
  return true
end

-- For one who does not follow yet. `time` is 0 for a follow without a date.
function Follows.start(ctx, follower, followee, time)
  Events.emit(ctx, 'followed', 'followerId', follower, 'followeeId', followee)
  Follows.set_halves(ctx, 'following', 'followers', follower, followee, 0)
  Follows.set_halves(ctx, 'following-since', 'followers-since', follower, followee, time)
  Follows.end_request(ctx, follower, followee)
  Changes.follow(ctx, follower, followee)
  return true
end

function Follows.stop(ctx, follower, followee)
  if not Relationships.follows(ctx, follower, followee) then
    return false
  end
  Events.emit(ctx, 'unfollowed', 'followerId', follower, 'followeeId', followee)
  Follows.set_halves(ctx, 'following', 'followers', follower, followee)
  Follows.set_halves(ctx, 'following-since', 'followers-since', follower, followee)
  for _, group in ipairs(Inbox.groups_with(ctx, followee, follower, 'follow')) do
    Inbox.take_out(ctx, followee, group, follower)
  end
  Changes.follow(ctx, follower, followee)
  return true
end

return Follows
