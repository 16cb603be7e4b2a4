#!lua flags=allow-oom
-- @effect once
-- @include time, stream/claim, stream/entries, stream/group, stream/intake, stream/leases, stream/lifecycle
-- @include stream/members, stream/sources, stream/status

-- Reclaims a batch of expired leases, if it is asked to. Then gives the member entries that are due and, under rules, new ones.
-- Options: ClaimOptions
-- Reply: the time; the rows that Claim.give makes; the ids of lost entries; 1 if the next has just stalled, and there was no
--        free slot for it; the order's key if an entry lacked it, or nil; 1 if one lacked the rate's; the queue status
local group, options = Group.open(KEYS, ARGV)

-- True if there may be more.
local function reclaim_expired()
  local pending = redis.call('XPENDING', group.stream, group.name, 'IDLE', options.reclaimAfter, '-', '+', Leases.MAX_RECLAIMED)
  Leases.reclaim_pending(group, pending, true)
  local leased = Entries.due(group, 'leases', group.now - options.reclaimAfter, Leases.MAX_RECLAIMED)
  Lifecycle.reclaim(group, leased, true)
  return math.max(#pending, #leased) == Leases.MAX_RECLAIMED
end

local has_expired, needs_free_slot = options.reclaimAfter and reclaim_expired(), false
local rules = Members.rules(group)
local claim = Claim.new(group, rules, options)
local may_have_queues = Status.has_queues_or_pause(group)
if Claim.has_room(claim) and not (may_have_queues and Group.pause(group)) then
  if options.wantsQuarantined then
    Sources.quarantine(claim)
  else
    needs_free_slot = may_have_queues and Sources.ready(claim, options.maxStalls)
    if may_have_queues and not needs_free_slot then
      Sources.throttled(claim, options.maxStalls)
    end
    if rules.has_any and not needs_free_slot then
      Intake.read(claim, options)
    end
  end
end

local status = Status.of(group, rules)
status.has_expired = has_expired
return {
  digits(group.now),
  claim.rows,
  claim.lost,
  needs_free_slot and 1 or 0,
  claim.lacks_order_key and rules.order or false,
  claim.lacks_rate_key and 1 or 0,
  Status.reply(group, status),
}
