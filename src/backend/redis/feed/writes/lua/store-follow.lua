#!lua
-- @effect once
-- @include feed/context, feed/events, feed/relationships, feed/writes/follows, feed/writes/intents

-- Adds both halves of an edge, in the followee's shard.
--
-- ARGV  step (lib/intents.lua), token, follower, followee, the follower's generation if committing
-- Reply: ok | unchanged | no_user, id | refused, rule | prepared | again | taken, for an abort
local has_events = Events.open(ctx, KEYS, ARGV)
if has_events then
  return has_events
end
local step, token, follower, followee, generation = unpack(ARGV)
local refusal = step == 'whole' and not user_exists(follower) and { 'no_user', follower }
  or not user_exists(followee) and { 'no_user', followee }
  or Relationships.is_blocked(ctx, follower, followee) and { 'refused', 'blocked' }
local early = pass_gate(step, follower, token, refusal)
if early then
  return early
end
if step == 'commit' then
  redis.call('HSET', root .. 'guests', follower, generation)
end
return { start_follow(follower, followee) and 'ok' or 'unchanged' }
