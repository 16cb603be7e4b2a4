-- @include feed/context, feed/events, feed/inbox/inbox

-- Follows and requests to follow, in the followee's shard. A request is in `requests:<followee>` and in
-- `requested:<follower>`, by its time. Each function says whether it changed anything.

-- `event` is left out where the request ends by becoming a follow.
local function end_request(follower, followee, event)
  if not redis.call('ZSCORE', key('requests', followee), follower) then
    return false
  elseif event then
    Events.emit(ctx, event, 'followerId', follower, 'followeeId', followee)
  end
  redis.call('ZREM', key('requests', followee), follower)
  redis.call('ZREM', key('requested', follower), followee)
  Inbox.take_out(ctx, followee, 'follow_request:' .. follower, follower)
  return true
end

local function start_follow(follower, followee)
  if redis.call('ZSCORE', key('following', follower), followee) then
    return false
  end
  Events.emit(ctx, 'followed', 'followerId', follower, 'followeeId', followee)
  redis.call('ZADD', key('following', follower), 0, followee)
  redis.call('ZADD', key('followers', followee), 0, follower)
  end_request(follower, followee)
  return true
end

local function end_follow(follower, followee)
  if not redis.call('ZSCORE', key('following', follower), followee) then
    return false
  end
  Events.emit(ctx, 'unfollowed', 'followerId', follower, 'followeeId', followee)
  redis.call('ZREM', key('following', follower), followee)
  redis.call('ZREM', key('followers', followee), follower)
  for _, group in ipairs(Inbox.groups_with(ctx, followee, follower, 'follow')) do
    Inbox.take_out(ctx, followee, group, follower)
  end
  return true
end
