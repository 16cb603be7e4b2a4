#!lua flags=allow-oom
-- @effect once
-- @include feed/context, feed/events, feed/reads/edge, feed/writes/follows

-- Removes both halves of an edge.
--
-- ARGV  as in lib/edge.lua
-- Reply: ok | unchanged | no_user, id
local has_events = Events.open(ctx, KEYS, ARGV)
if has_events then
  return has_events
end
return { end_follow(follower, followee) and 'ok' or 'unchanged' }
