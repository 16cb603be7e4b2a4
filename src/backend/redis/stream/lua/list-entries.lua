#!lua flags=no-writes
-- @effect repeatable
-- @include stream/facts, stream/ids, stream/operating, stream/tracking

-- Lists a group's entries of one state, in the order of their ids.
-- ARGV: the state; the id to start after; the most entries; the bytes after which to stop
-- Reply: { id, body or nil, facts as JSON } for each; the id to go on after, or nil at the end
local state, after, limit, bytes = ARGV[4], pad(ARGV[5]), tonumber(ARGV[6]), tonumber(ARGV[7])
local MAX_EXAMINED, FEW = 1000, 2000
if not has_group() and redis.call('EXISTS', key.dead) == 0 then
  return NO_GROUP
end

local function next_in(index)
  return redis.call('ZRANGE', index, '(' .. after, '+', 'BYLEX', 'LIMIT', 0, MAX_EXAMINED)
end

-- Only `tracked` has the waiting and the held in order. Where they are few, it may have a million others.
local function next_tracked()
  local queued = redis.call('ZCARD', key.waiting) + redis.call('ZCARD', key.suspects)
  if queued + (state == 'held' and redis.call('HLEN', key.held) or 0) > FEW then
    return next_in(key.tracked)
  end
  local ids = {}
  local held = state == 'held' and redis.call('HKEYS', key.held) or {}
  for _, some in ipairs({ held, redis.call('ZRANGE', key.waiting, 0, -1), redis.call('ZRANGE', key.suspects, 0, -1) }) do
    for _, padded in ipairs(some) do
      ids[#ids + 1] = padded > after and padded or nil
    end
  end
  table.sort(ids)
  return ids
end

-- One or two commands rule out those in the other state.
local function may_be_listed(padded)
  if state == 'running' then
    return true
  end
  local is_held = redis.call('HEXISTS', key.held, padded) == 1 or redis.call('HEXISTS', key.records, padded) == 0
  return is_held == (state == 'held')
end

local candidates = state == 'dead' and next_in(key.dead) or state == 'running' and next_in(key.busy) or next_tracked()
local rows = {}
for _, padded in ipairs(candidates) do
  local facts = state == 'dead' and letter_facts(padded) or may_be_listed(padded) and facts_of(padded)
  if facts and facts.state == state and (state ~= 'running' or facts.startedAt) then
    local body = body_of(padded)
    rows[#rows + 1] = { unpad(padded), body, encode_facts(padded, facts) }
    for _, part in ipairs(type(body) == 'table' and body or { body or '' }) do
      bytes = bytes - #part
    end
  end
  if #rows == limit or bytes < 0 then
    return { rows, unpad(padded) }
  end
end
return { rows, #candidates >= MAX_EXAMINED and unpad(candidates[#candidates]) }
