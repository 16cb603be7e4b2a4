-- @include time, stream/tracking

-- Rate limits and group concurrency.
--
-- A rate limit keeps a log of starts, so that no window of any position holds too many. A claim cannot know when its
-- entries will start, so it logs them as late as they well could. The consumer then says when they did.
--
-- No log and no pause has a TTL, since a volatile-* eviction policy could then drop it. Scripts remove them instead.

-- The rules that a consumer names, from their JSON, with the figures of the group's latest `listen`. They are: order
-- and holds; concurrency; max, per and by. Nil if there are none.
local function read_rules(json)
  local rules = json ~= '' and cjson.decode(json) or nil
  if rules and (rules.concurrency or rules.max) then
    local latest = redis.call('HMGET', key.limits, 'concurrency', 'rate ' .. (rules.by or ''))
    local max, per = string.match(latest[2] or '', '^(%d+) (%d+)$')
    rules.concurrency = rules.concurrency and (tonumber(latest[1]) or rules.concurrency)
    rules.max, rules.per = rules.max and (tonumber(max) or rules.max), tonumber(per) or rules.per
  end
  return rules
end

-- The log of one value's starts. The whole group's has the label ''.
local function starts_key(label)
  return label == '' and key.starts or key.starts .. '.' .. redis.sha1hex(label)
end

-- To be called after a write to a log, with the time at which its last start leaves the window.
local function keep_log(label, last_use)
  -- A log that an earlier release wrote has a TTL.
  redis.call('PERSIST', starts_key(label))
  redis.call('ZADD', key['starts-expiry'], digits(last_use + 1), label)
end

-- Removes up to `count` of the logs whose use had ended by `time`, and gives their number.
local function drop_logs(time, count)
  local labels = redis.call('ZRANGE', key['starts-expiry'], '-inf', time, 'BYSCORE', 'LIMIT', 0, count)
  for _, label in ipairs(labels) do
    redis.call('UNLINK', starts_key(label))
  end
  if labels[1] then
    redis.call('ZREM', key['starts-expiry'], unpack(labels))
  end
  return #labels
end

-- When the pause that a handler asked for ends, or has ended. 0 if there is none.
local function resting_until()
  return tonumber(redis.call('GET', key.resting)) or 0
end

-- Removes an ended pause, and a batch of the logs that count for nothing any more.
local function drop_ended_limits()
  drop_logs(digits(now), 1000)
  if resting_until() < now then
    redis.call('DEL', key.resting)
  end
end

-- Until one more entry may start, in ms.
local function rate_wait(rules, label)
  local oldest = tonumber(redis.call('ZRANGE', starts_key(label), rules.max - 1, rules.max - 1, 'REV', 'WITHSCORES')[2])
  return oldest and math.max(oldest + rules.per + 1 - now, 0) or 0
end

-- How many entries may start now.
local function permits(rules, label)
  redis.call('ZREMRANGEBYSCORE', starts_key(label), '-inf', '(' .. digits(now - rules.per))
  return math.max(rules.max - redis.call('ZCARD', starts_key(label)), 0)
end

-- How many more handlers may run.
local function free_slots(rules)
  return rules.concurrency and math.max(rules.concurrency - redis.call('SCARD', key.running), 0) or math.huge
end
