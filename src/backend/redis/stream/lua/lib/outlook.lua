-- @include time, stream/bell, stream/group, stream/limits, stream/tracking

-- What a group has to claim. docs/internals/storage-streams.md describes the keys of a pause.

-- Whether the group is paused, and for how many more ms if that is known.
local function pause()
  if redis.call('EXISTS', key.paused) == 1 then
    return true, nil
  end
  local left = resting_until() - now
  return left >= 0, left + 1
end

local function earliest(queue)
  return tonumber(redis.call('ZRANGE', queue, 0, 0, 'WITHSCORES')[2]) or math.huge
end

local function tracked_outlook()
  if redis.call('EXISTS', key.waiting, key.suspects, key.throttled, key.former, key.paused, key.resting) == 0 then
    return {}
  end
  local is_paused, left = pause()
  if is_paused then
    return { is_paused = true, wait = left }
  end
  local due = math.min(earliest(key.waiting), earliest(key.throttled))
  if redis.call('EXISTS', key.former) == 1 then
    due = math.min(due, now)
  end
  return {
    wait = due < math.huge and math.max(due - now, 0) or nil,
    is_urgent = due == URGENT,
    has_suspects = redis.call('EXISTS', key.suspects) == 1,
  }
end

-- Whether the group has entries to read, and its row of XINFO GROUPS.
local function has_unread()
  local info = group_info()
  return info and redis.pcall('XRANGE', stream, '(' .. info['last-delivered-id'], '+', 'COUNT', 1)[1] ~= nil, info
end

-- Where a watcher starts.
local function position(info)
  return { info['last-delivered-id'], last_ring(bell) }
end

-- As a table of: is_paused; wait, the ms until what is tracked or limited can be claimed, or the pause ends; is_urgent; has_suspects.
-- Under `rules`, new entries are claimed too, and it also has: has_unread; info, the group's row; is_limited;
-- holds_back, if a limit keeps entries that could otherwise run now.
local function outlook(rules)
  local view = tracked_outlook()
  if not rules then
    return view
  end
  view.has_unread, view.info = has_unread()
  if view.is_paused then
    return view
  end
  local wait = (view.has_unread or view.has_suspects) and 0 or view.wait
  local least = free_slots(rules) == 0 and math.huge or rules.max and not rules.by and rate_wait(rules, '') or 0
  view.holds_back = least > 0 and wait == 0 or rules.by and redis.call('EXISTS', key.throttled) == 1
  if least > 0 then
    view.wait = wait and least < math.huge and math.max(wait, least) or nil
    view.is_limited, view.is_urgent, view.has_suspects = true, false, false
  end
  return view
end

local function may_read(view)
  return view.has_unread and not view.is_paused and not view.is_limited
end

-- Reply: 1 if paused; the wait or nil; 1 if urgent; 1 if there are suspects; 1 if a lease has expired; 1 if any is
--        held; { the group's last entry, the bell's last ring } or nil; 1 if a limit holds entries back
local function outlook_reply(view)
  -- Unread entries are no news to one who knows of them.
  local is_watchable = view.info and (view.is_paused or not view.has_unread)
  return {
    view.is_paused and 1 or 0,
    may_read(view) and '0' or view.wait and digits(view.wait) or false,
    view.is_urgent and 1 or 0,
    view.has_suspects and 1 or 0,
    view.has_expired and 1 or 0,
    view.has_leases and 1 or 0,
    is_watchable and position(view.info) or false,
    view.holds_back and 1 or 0,
  }
end
