-- @include time, stream/bulk, stream/holders

-- Rate limits. A limit is { max, per, by }. Each value of `by` has a label, and a limit on the whole group has the label ''.
--
-- Each label has a log of starts, so that no window of any position holds too many. A claim cannot know when its entries
-- will start, so it reserves a permit for each. That counts against the limit for as long as it is reserved, and becomes
-- a line of the log when the consumer reports the start or the outcome, or loses the lease. So a start is never logged
-- early, and a permit never outlives its lease.
--
-- No log has a TTL, since a volatile-* eviction policy could then drop it. Scripts remove them instead.
local Rates = {}

-- A shorter log keeps the lines that have left its window until their permits are needed.
local LONG_LOG = 64

local function log_of(group, label)
  return label == '' and group.keys.starts or group.keys.starts .. '.' .. redis.sha1hex(label)
end

-- Removes up to `count` of the logs whose last start had left its window by `time`, and gives their number.
function Rates.drop_logs(group, time, count)
  local labels = redis.call('ZRANGE', group.keys.starts_expiry, '-inf', time, 'BYSCORE', 'LIMIT', 0, count)
  for _, label in ipairs(labels) do
    redis.call('UNLINK', log_of(group, label))
  end
  Bulk.call('ZREM', group.keys.starts_expiry, labels)
  return #labels
end

-- The ms until one more entry may start, if those with a reserved permit started now.
function Rates.wait(group, limit, label)
  local room = limit.max - (tonumber(redis.call('HGET', group.keys.permit_counts, label)) or 0)
  local oldest = room <= 0 and group.now
    or tonumber(redis.call('ZRANGE', log_of(group, label), room - 1, room - 1, 'REV', 'WITHSCORES')[2])
  return oldest and math.max(oldest + limit.per + 1 - group.now, 0) or 0
end

-- A meter is one claim's account of the permits: how many are `left` under each label, and which labels have a line.
-- Where a label's log is `untrimmed` there may be more left, but never when the count is 0.
function Rates.meter(group, limit, token)
  local suffix = ' ' .. digits(limit.per) .. ' ' .. token
  local meter = { group = group, limit = limit, suffix = suffix, window_start = digits(group.now - limit.per) }
  meter.left, meter.untrimmed, meter.has_line, meter.value_of, meter.ids, meter.values = {}, {}, {}, {}, {}, {}
  return meter
end

-- Removes the lines that have left the window, and gives their number.
local function trim(meter, log)
  return redis.call('ZREMRANGEBYSCORE', log, '-inf', '(' .. meter.window_start)
end

-- Has the meter learn of those labels that it does not know yet.
function Rates.measure(meter, labels)
  local group, new = meter.group, {}
  for _, label in ipairs(labels) do
    if not meter.left[label] then
      new[#new + 1], meter.left[label], meter.value_of[label] = label, 0, label .. meter.suffix
    end
  end
  local reserved, lines = Bulk.call('HMGET', group.keys.permit_counts, new), Bulk.call('ZMSCORE', group.keys.throttled, new)
  for at, label in ipairs(new) do
    local log = log_of(group, label)
    local logged = redis.call('ZCARD', log)
    local left = meter.limit.max - logged - (tonumber(reserved[at]) or 0)
    -- The count must be exact where it says how many entries to take: for the whole group, and for a line.
    if logged > 0 and (left <= 0 or logged >= LONG_LOG or label == '' or lines[at]) then
      left = left + trim(meter, log)
    elseif logged > 0 then
      meter.untrimmed[label] = log
    end
    meter.left[label], meter.has_line[label] = math.max(left, 0), lines[at]
  end
end

function Rates.reserve(meter, id, label)
  local at, left = #meter.ids + 1, meter.left[label] - 1
  if left == 0 and meter.untrimmed[label] then
    left, meter.untrimmed[label] = trim(meter, meter.untrimmed[label]), nil
  end
  meter.left[label], meter.ids[at], meter.values[at] = left, id, meter.value_of[label]
end

-- Stores what the meter has reserved.
function Rates.commit(meter)
  Holders.add(meter.group.keys.permit_holders, meter.group.keys.permit_counts, meter.ids, meter.values)
  meter.ids, meter.values = {}, {}
end

local function release(group, ids)
  return Holders.release(group.keys.permit_holders, group.keys.permit_counts, ids)
end

-- Logs the start of each of these entries that has a permit reserved.
function Rates.count_starts(group, ids)
  local logs, by_value, expiries, now = {}, {}, {}, digits(group.now)
  for at, value in ipairs(release(group, ids)) do
    if value and not by_value[value] then
      local label, per, token = string.match(value, '^(%S*) (%d+) (.*)$')
      by_value[value] = { key = log_of(group, label), prefix = token .. ' ', lines = {} }
      logs[#logs + 1] = by_value[value]
      Bulk.push(expiries, group.now + per + 1, label)
    end
    if value then
      Bulk.push(by_value[value].lines, now, by_value[value].prefix .. ids[at])
    end
  end
  if not logs[1] then
    return
  end
  local has_new_logs = Bulk.call('ZADD', group.keys.starts_expiry, expiries) > 0
  for _, log in ipairs(logs) do
    Bulk.call('ZADD', log.key, log.lines)
    if has_new_logs then
      -- A log in format 1 has a TTL. Its name is a hash of its label, so no migration can find it.
      redis.call('PERSIST', log.key)
    end
  end
  -- Twice as many as were written, so that logs go faster than they come.
  Rates.drop_logs(group, now, 2 * #logs)
end

-- Frees the permits of entries that never started.
function Rates.cancel(group, ids)
  for _, value in ipairs(release(group, ids)) do
    if value then
      redis.call('ZADD', group.keys.throttled, 'XX', group.now, (string.match(value, '^%S*')))
    end
  end
end

-- Says when a label's line is next worth a claim. With no `limit`, that is now.
function Rates.schedule_line(group, limit, label)
  redis.call('ZADD', group.keys.throttled, group.now + (limit and Rates.wait(group, limit, label) or 0), label)
end

function Rates.forget_line(group, label)
  redis.call('ZREM', group.keys.throttled, label)
end

-- Makes every line due, since its time was worked out under another limit.
function Rates.reschedule_lines(group)
  redis.call('ZUNIONSTORE', group.keys.throttled, 1, group.keys.throttled, 'WEIGHTS', 0)
end

return Rates
