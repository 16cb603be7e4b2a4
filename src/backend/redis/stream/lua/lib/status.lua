-- @include time, stream/entries, stream/group, stream/rates, stream/slots, stream/wakeup

-- The queue status: what a group has for a member to claim, and when. It is a table of:
--
--   is_paused
--   wait              the ms until something that has a record can be claimed, or until the pause ends
--   is_urgent         that entry was handed back or has stalled
--   has_quarantined
--
-- Under rules new entries are claimed too, and it also has:
--
--   has_unread
--   is_limited        a limit on the whole group is reached
--   holds_back        a limit keeps entries that could otherwise run now
local Status = {}

-- One command rules out most of what a group can have.
function Status.has_queues_or_pause(group)
  local keys = group.keys
  return redis.call('EXISTS', keys.ready, keys.quarantine, keys.throttled, keys.paused, keys.paused_until) > 0
end

local function of_records(group, rules)
  if not Status.has_queues_or_pause(group) then
    return {}
  end
  local is_paused, left = Group.pause(group)
  if is_paused then
    return { is_paused = true, wait = left }
  end
  local ready, throttled = Entries.earliest(group, 'ready'), Entries.earliest(group, 'throttled')
  local has_throttled, is_by_value = throttled < math.huge, rules.rate and rules.rate.by
  local due = math.min(ready, has_throttled and not is_by_value and group.now or throttled)
  return {
    wait = due < math.huge and math.max(due - group.now, 0) or nil,
    is_urgent = ready == 0,
    has_quarantined = redis.call('EXISTS', group.keys.quarantine) == 1,
    holds_back = has_throttled and is_by_value,
  }
end

function Status.of(group, rules)
  local status = of_records(group, rules)
  status.is_ordered = rules.order
  if not rules.has_any then
    return status
  end
  status.has_unread, status.wants_position = Group.first_unread(group) ~= nil, true
  if status.is_paused then
    return status
  end
  local wait = (status.has_unread or status.has_quarantined) and 0 or status.wait
  local least = Slots.free(group, rules.concurrency) == 0 and math.huge
    or rules.rate and not rules.rate.by and Rates.wait(group, rules.rate, '')
    or 0
  if least > 0 then
    status.holds_back = status.holds_back or wait == 0
    status.wait = wait and least < math.huge and math.max(wait, least) or nil
    status.is_limited, status.is_urgent, status.has_quarantined = true, false, false
  end
  return status
end

function Status.may_read(status)
  return status.has_unread and not status.is_paused and not status.is_limited
end

-- The caller may have set `has_expired`, `has_leases` and `wants_position`.
-- Reply: 1 if paused; the wait or nil; 1 if urgent; 1 if any is quarantined; 1 if a lease has expired; 1 if any is held;
--        { the group's last entry, the last wake-up signal } or nil; 1 if a limit holds entries back; 1 if it is ordered
function Status.reply(group, status)
  -- Unread entries are no news to one who knows of them.
  local is_watchable = status.wants_position and (status.is_paused or not status.has_unread) and Group.info(group)
  return {
    status.is_paused and 1 or 0,
    Status.may_read(status) and '0' or status.wait and digits(status.wait) or false,
    status.is_urgent and 1 or 0,
    status.has_quarantined and 1 or 0,
    status.has_expired and 1 or 0,
    status.has_leases and 1 or 0,
    is_watchable and { Group.position(group), Wakeup.last(group.stream_stem) } or false,
    status.holds_back and 1 or 0,
    status.is_ordered and 1 or 0,
  }
end

return Status
