#!lua flags=no-writes
-- @effect repeatable
-- @include stream/entries, stream/group, stream/keys, stream/members, stream/rates, stream/timers

-- Says whether the group has anything unread, running or due. A pause changes none of that.
-- Options: waitsForLimits, without which entries that only a rate limit holds back are no work
-- Reply: 1 if so
local group, options = Group.open(KEYS, ARGV)
local info, rate = Group.info(group), not options.waitsForLimits and Members.rules(group).rate

local function has_claimable()
  if rate and not rate.by and Rates.wait(group, rate, '') > 0 then
    return false
  end
  local throttled = Entries.earliest(group, 'throttled')
  return Entries.earliest(group, 'ready') <= group.now
    or redis.call('EXISTS', group.keys.quarantine) == 1
    or throttled <= group.now
    or throttled < math.huge and not (rate and rate.by)
    or Group.first_unread(group)
end

local has_work = not info -- Its consumers are about to create it again.
  or info.pending > 0
  or redis.call('EXISTS', group.keys.leases) == 1
  or Timers.wait(Keys.of_stream(KEYS[2]), group.now) == 0
  or has_claimable()
return has_work and 1 or 0
