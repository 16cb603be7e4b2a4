#!lua flags=allow-oom
-- @effect repeatable
-- @include time, stream/add-times, stream/ids, stream/groups

-- Removes a batch of the entries before the first that a group has yet to read, holds or will retry.
-- ARGV: nothing; or 'age' or 'recent' and the ms for which to leave entries; or 'count' and how many to leave in any
--       case. Only with 'recent' and 'count' is a stream with no group trimmed
-- Reply: how many were removed; 1 if there may be more
local BATCH, COUNTED_BATCH = 10000, 1000
local excess = ARGV[1] == 'count' and length - ARGV[2]
if length == 0 or excess and excess <= 0 or not excess and ARGV[1] ~= 'recent' and #groups == 0 then
  return { 0, 0 }
end

local first_needed
local function keep(id)
  if id and (not first_needed or pad(id) < first_needed) then
    first_needed = pad(id)
  end
end

for _, group in ipairs(groups) do
  local unread = entries_after(group['last-delivered-id'], '+', 1)[1]
  local pending = redis.call('XPENDING', stream, group.name, '-', '+', 1)[1]
  keep(unread and unread[1])
  keep(pending and pending[1])
  keep(redis.call('ZRANGE', side_key(group, 'tracked'), 0, 0)[1])
end

if ARGV[1] == 'age' or ARGV[1] == 'recent' then
  local last_old = add_times.last_id_before(stream, add_times.key(KEYS[2]), server_time() - ARGV[2] + 1)
  local young = entries_after(last_old, '+', 1)[1]
  keep(young and young[1])
elseif excess then
  local oldest = redis.call('XRANGE', stream, '-', '+', 'COUNT', math.min(excess, COUNTED_BATCH) + 1)
  keep(oldest[#oldest][1])
  local removed = redis.call('XTRIM', stream, 'MINID', unpad(first_needed))
  return { removed, removed == COUNTED_BATCH and 1 or 0 }
end

local strategy, threshold = 'MAXLEN', 0
if first_needed then
  strategy, threshold = 'MINID', unpad(first_needed)
end
-- Only an approximate trim takes a limit. It removes whole nodes, and leaves less than one to the exact trim.
local removed = redis.call('XTRIM', stream, strategy, '~', threshold, 'LIMIT', BATCH)
if removed >= BATCH / 2 then
  return { removed, 1 }
end
return { removed + redis.call('XTRIM', stream, strategy, threshold), 0 }
