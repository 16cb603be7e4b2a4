#!lua
-- @effect once
-- @include time, feed/shard, feed/events, feed/viewer/call, feed/viewer/blocks, feed/viewer/sight
-- @include feed/viewer/alerts, feed/viewer/follows, feed/viewer/inbox, feed/viewer/privacy

-- Follows a user, or asks to if they are private, in that user's shard. An import's call is always a request.
--
-- ARGV  the call (lib/call.lua), user, time or ''
-- Reply: ok or unchanged, 'following' or 'requested' | refused, rule | no_user, id
local DAY_MS = 86400000
local user, time = ARGV[2], ARGV[3] ~= '' and ARGV[3] or digits(server_time())
local early = begin(ARGV[1])
if early then
  return early
elseif not user_exists(user) or not is_found(user) then
  return { 'no_user', user }
elseif is_blocked(me, user) then
  return { 'refused', 'blocked' }
elseif follows(me, user) then
  return { 'unchanged', 'following' }
end

if not is_trusted and not is_private(user) then
  admit()
  start_follow(me, user)
  -- One who has followed before goes back to that day's group, and so does not alert again.
  alert(user, groups_with(user, me, 'follow')[1] or 'follow:' .. digits(math.floor(time / DAY_MS)), time)
  return { 'ok', 'following' }
elseif redis.call('ZSCORE', key('requests', user), me) then
  return { 'unchanged', 'requested' }
end
emit('follow.requested', 'followerId', me, 'followeeId', user)
admit()
redis.call('ZADD', key('requests', user), time, me)
redis.call('ZADD', key('requested', me), time, user)
-- Each request needs a decision of its own, so it is news whatever became of an earlier one.
drop_group(user, 'follow_request:' .. me)
alert(user, 'follow_request:' .. me, time)
return { 'ok', 'requested' }
