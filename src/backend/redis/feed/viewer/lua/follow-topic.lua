#!lua flags=allow-oom
-- @effect once
-- @include feed/shard, feed/topic-refs, feed/viewer/announce, feed/viewer/call, feed/viewer/lists
-- @include feed/viewer/stances

-- Starts or ends the following of a topic, in `me`'s shard.
--
-- ARGV  the call (lib/call.lua), the topic's key, its name as typed, '1' to follow
-- Reply: ok | unchanged | refused, rule
local MAX_FOLLOWED = 1000
local topic, typed, wanted = ARGV[2], ARGV[3], ARGV[4] == '1'
local early = begin(ARGV[1])
if early then
  return early
elseif (redis.call('ZLEXCOUNT', key('topics', me), starting_with(topic)) > 0) == wanted then
  return { 'unchanged' }
elseif wanted and redis.call('ZCARD', key('topics', me)) >= MAX_FOLLOWED then
  return { 'refused', 'topics' }
end
announce(wanted and 'topic.followed' or 'topic.unfollowed', 'userId', me, 'topicRefs', topic_refs(me, { typed }))
take_stance('topic', topic, wanted and typed or nil)
return { 'ok' }
