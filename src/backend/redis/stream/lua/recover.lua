#!lua flags=allow-oom
-- @effect once
-- @include stream/entries, stream/group, stream/leases, stream/lifecycle

-- Reclaims a batch of the entries that were left under the member's name.
-- Options: RecoverOptions
-- Reply: how many were reclaimed; 1 if any are neither renewed nor reclaimed
local group, options = Group.open(KEYS, ARGV)
local name, PAGE = group.member.name, 1000
local unrenewed_for = math.max(group.now - options.renewedBy, 0)
local left_for = math.max(unrenewed_for, options.silence)

local function pending_for(time, count)
  return redis.call('XPENDING', group.stream, group.name, 'IDLE', time, '-', '+', count, name)
end

-- Some of the entries that are leased under the name, and were last renewed by `time`.
local function leased_by(time, count)
  local own, offset = {}, 0
  repeat
    local page = Entries.due(group, 'leases', time, PAGE, offset)
    for _, entry in ipairs(page) do
      own[#own + 1] = #own < count and entry.record.owner == name and entry or nil
    end
    offset = offset + PAGE
  until #page < PAGE or #own == count
  return own
end

local pending = pending_for(left_for, Leases.MAX_RECLAIMED)
Leases.reclaim_pending(group, pending, options.isStall)
local leased = leased_by(group.now - left_for, Leases.MAX_RECLAIMED)
Lifecycle.reclaim(group, leased, options.isStall)
local is_undecided = pending_for(unrenewed_for, 1)[1] or leased_by(options.renewedBy, 1)[1]
return { #pending + #leased, is_undecided and 1 or 0 }
