#!lua flags=allow-oom
-- @effect repeatable
-- @include stream/dedupe, stream/entries, stream/group, stream/keys, stream/members, stream/status, stream/timers

-- Records that the member is alive, and says what there is to claim. A consumer may send this for each of a
-- thousand idle streams, so it runs as few commands as it can.
-- Options: PollOptions
-- Reply: the queue status; the ms until the stream's first timer or tick is due or it has keys to clear, or nil
local group, options = Group.open(KEYS, ARGV)

-- First, since it fails if the group is gone.
local has_expired = redis.call('XPENDING', group.stream, group.name, 'IDLE', options.claimAfter, '-', '+', 1)[1] ~= nil
local oldest_lease = Entries.earliest(group, 'leases')
Members.touch(group, options.absence)
Members.check_leader(group)

local status = Status.of(group, Members.rules(group))
status.has_expired = has_expired or oldest_lease <= group.now - options.claimAfter
if options.wantsPosition then
  status.wants_position, status.has_leases = true, Group.info(group).pending > 0 or oldest_lease < math.huge
end
local keys = Keys.of_stream(KEYS[2])
local needs_mover = redis.call('EXISTS', keys.timers, keys.schedule_ticks, keys.dedupe_expiries) > 0
return {
  Status.reply(group, status),
  needs_mover and Dedupe.wait_or_clearing(Dedupe.keys(KEYS[2]), group.now, Timers.wait(keys, group.now)),
}
