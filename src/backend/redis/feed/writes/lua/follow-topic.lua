#!lua flags=allow-oom
-- @effect once
-- @include feed/context, feed/tabs, feed/call, feed/events, feed/writes/copied

-- Starts or ends the following of a topic, in `me`'s shard.
--
-- ARGV  the call (lib/call.lua), the topic's key, its name as typed, '1' to follow
-- Reply: ok | unchanged | refused, rule
local has_events = Events.open(ctx, KEYS, ARGV)
if has_events then
  return has_events
end
local MAX_FOLLOWED = 1000
local topic, typed, wanted = ARGV[2], ARGV[3], ARGV[4] == '1'
local early = Call.begin(Call.read(ctx, ARGV[1]))
if early then
  return early
elseif (redis.call('ZLEXCOUNT', key('topics', ctx.me), Tabs.starting_with(topic)) > 0) == wanted then
  return { 'unchanged' }
elseif wanted and redis.call('ZCARD', key('topics', ctx.me)) >= MAX_FOLLOWED then
  return { 'refused', 'topics' }
end
Events.emit(ctx, wanted and 'topic.followed' or 'topic.unfollowed', 'userId', ctx.me, 'topicRefs', Events.topic_refs(ctx, ctx.me, { typed }))
take_stance('topic', topic, wanted and typed or nil)
return { 'ok' }
