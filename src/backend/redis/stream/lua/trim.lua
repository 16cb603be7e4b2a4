#!lua flags=allow-oom
-- @effect repeatable
-- @include time, stream/add-times, stream/backlog, stream/group, stream/ids, stream/skips

-- Removes a batch of the entries before the first that a group has yet to finish.
-- Options: TrimOptions
-- Reply: how many were removed; 1 if there may be more
local BATCH, COUNTED_BATCH = 10000, 1000
local stream, options, now = KEYS[1], cjson.decode(ARGV[1]), server_time()
local length, groups = redis.call('XLEN', stream), Group.all(KEYS, now)
local excess = options.keepCount and length - options.keepCount
if length == 0 or excess and excess <= 0 or #groups == 0 and not options.needsNoGroup then
  return { 0, 0 }
end

local first_needed
local function keep(id)
  if id and (not first_needed or Ids.pad(id) < first_needed) then
    first_needed = Ids.pad(id)
  end
end

local function threshold()
  return first_needed and { 'MINID', Ids.unpad(first_needed) } or { 'MAXLEN', 0 }
end

-- Removes no more than `count` entries, at the cost of reading them.
local function trim_oldest(count)
  local following = redis.call('XRANGE', stream, '-', '+', 'COUNT', count + 1)[count + 1]
  keep(following and following[1])
  local removed = redis.call('XTRIM', stream, unpack(threshold()))
  return removed, removed == COUNTED_BATCH
end

local function trim()
  if excess then
    return trim_oldest(math.min(excess, COUNTED_BATCH))
  end
  if options.keepAge then
    local last_old = AddTimes.last_id_before(stream, AddTimes.key(KEYS[2]), now - options.keepAge + 1)
    local young = Ids.entries_after(stream, last_old, '+', 1)[1]
    keep(young and young[1])
  end
  local strategy, bound = unpack(threshold())
  -- Only an approximate trim takes a limit. It removes whole nodes, and leaves less than one to the exact trim.
  local removed = redis.pcall('XTRIM', stream, strategy, '~', bound, 'LIMIT', BATCH)
  if type(removed) ~= 'number' then
    -- Kvrocks has no such trim.
    return trim_oldest(COUNTED_BATCH)
  elseif removed >= BATCH / 2 then
    return removed, true
  end
  return removed + redis.call('XTRIM', stream, strategy, bound), false
end

for _, group in ipairs(groups) do
  Group.require_ready(group)
  keep(Backlog.first(group))
end
local removed, has_more = trim()
if not has_more then
  for _, group in ipairs(groups) do
    Skips.forget_before(group, first_needed or Ids.pad(Ids.HIGHEST))
  end
end
return { removed, has_more and 1 or 0 }
