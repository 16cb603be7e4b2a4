#!lua flags=allow-oom
-- @effect once
-- @include feed/shard, feed/tabs, feed/call, feed/events, feed/writes/copies

-- Starts or ends the following of a topic, in `me`'s shard.
--
-- Options  key and name, of the topic; isOn
-- Reply    ok | unchanged | refused, rule
local MAX_FOLLOWED = 1000
local ctx, options = Call.open(KEYS, ARGV)
local me, is_on, topics = ctx.me, options.isOn, Shard.key(ctx, 'topics', ctx.me)
local early = Events.open(ctx, KEYS, ARGV) or Call.begin(ctx)
  or (redis.call('ZLEXCOUNT', topics, Tabs.starting_with(options.key)) > 0) == is_on and { 'unchanged' }
  or is_on and redis.call('ZCARD', topics) >= MAX_FOLLOWED and { 'refused', 'topics' }
if early then
  return early
end
local refs = Events.topic_refs(ctx, me, { options.name })
Events.emit(ctx, is_on and 'topic.followed' or 'topic.unfollowed', 'userId', me, 'topicRefs', refs)
local change = { kind = 'topic', user = me, subject = options.key, value = is_on and options.name or nil }
return Copies.commit(ctx, change, { me })
