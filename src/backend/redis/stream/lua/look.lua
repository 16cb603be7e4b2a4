#!lua flags=allow-oom
-- @effect repeatable
-- @include time, stream/dedupe, stream/group, stream/limits, stream/members, stream/outlook, stream/timers, stream/tracking

-- Records that the member is alive, and says what there is to claim. A consumer may send this for each of a
-- thousand idle streams, so it runs as few commands as it can.
-- ARGV: claimAfter in ms; the ms for which the member may now be silent; 1 for the position; the rules
-- Reply: the outlook; the ms until the stream's first timer or tick is due or it has keys to clear, or nil
local claim_after, absence = tonumber(ARGV[4]), tonumber(ARGV[5])

-- First, since it fails if the group is gone.
local has_expired = redis.call('XPENDING', stream, group, 'IDLE', ARGV[4], '-', '+', 1)[1] ~= nil
local oldest_lease = tonumber(redis.call('ZRANGE', key.leased, 0, 0, 'WITHSCORES')[2])
redis.call('ZADD', key.members, digits(now + absence), member)

local rules = read_rules(ARGV[7])
declare_order(rules)

local view = outlook(rules)
view.has_expired = has_expired or oldest_lease and oldest_lease <= now - claim_after
if ARGV[6] == '1' then
  view.info = view.info or group_info()
  view.has_leases = view.info.pending > 0 or oldest_lease
end
local timers, dedupe = timer_keys(stream_stem), dedupe_keys(stream_stem)
local needs_mover = redis.call('EXISTS', timers.due, timers.ticks, dedupe.expiries) > 0
return { outlook_reply(view), needs_mover and wait_or_clearing(dedupe, now, wait_for_timers(timers, now)) }
