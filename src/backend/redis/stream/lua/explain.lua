#!lua flags=no-writes
-- @effect repeatable
-- @include stream/facts, stream/group, stream/ids, stream/limits, stream/operating, stream/outlook
-- @include stream/tracking

-- Says where an entry stands, and what keeps it from starting.
-- ARGV: the id
-- Reply: { id, body or nil, facts as JSON }; the label of its key, if another entry may have that key's turn, or nil
local padded, info = pad(ARGV[4]), group_info()
local facts, body = facts_of(padded), body_of(padded)
if not info and not facts then
  return NO_GROUP
end

local function is_full(consumer)
  return redis.call('HEXISTS', key['busy-since'], 'full ' .. consumer) == 1
end

-- What stops an entry that waits for nothing of its own.
local function group_obstacle()
  local names, limits = live_names(), redis.call('HMGET', key.limits, 'concurrency', 'rate ')
  local max, per = string.match(limits[2] or '', '^(%d+) (%d+)$')
  if #names == 0 then
    return 'no_consumer'
  elseif max and rate_wait({ max = tonumber(max), per = tonumber(per) }, '') > 0 then
    return 'rate_limit'
  elseif free_slots({ concurrency = tonumber(limits[1]) }) == 0 then
    return 'concurrency'
  end
  for _, consumer in ipairs(names) do
    if not is_full(consumer) then
      return nil
    end
  end
  return 'concurrency'
end

local function is_alive(consumer)
  for _, other in ipairs(live_names()) do
    if other == consumer then
      return true
    end
  end
end

if not facts then
  facts = { state = not body and 'missing' or padded > pad(info['last-delivered-id']) and 'unread' or 'done' }
end
local label = facts.reason == 'order' and string.sub(redis.call('HGET', key.held, padded), #'order ' + 1)

if facts.state == 'running' and not is_alive(facts.consumer) then
  facts.reason = 'no_consumer'
elseif facts.state == 'running' and not facts.startedAt then
  -- Its consumer has read it, and may not have started it.
  label = redis.call('HGET', key.out, ARGV[4])
  if is_full(facts.consumer) then
    facts.state, facts.reason, facts.attempts = 'held', 'concurrency', facts.attempts - 1
  end
elseif not facts.reason and (facts.state == 'unread' or facts.state == 'held' or facts.state == 'retrying') then
  local is_due = tonumber(facts.dueAt or now) <= now
  facts.reason = pause() and 'paused' or is_due and group_obstacle() or nil
end
return { { ARGV[4], body, encode_facts(padded, facts) }, label }
