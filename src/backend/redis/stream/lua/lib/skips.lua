-- @include stream/bulk, stream/ids

-- The entries that a group has finished without running them to success. Success leaves no trace, so this is how the
-- two are told apart. It has single ids, such as a purged dead letter's, and ranges, such as one that a seek has passed.
-- Both are bounded: the oldest become one range of which it is unknown.
local Skips = {}

local MAX_IDS, MAX_RANGES = 10000, 100

-- Each is { after, through, state }, with padded ids.
local function read_ranges(group)
  return cjson.decode(redis.call('GET', group.keys.skipped_ranges) or '[]')
end

-- Stores the ranges, cut off at `high` if that is given.
local function write_ranges(group, ranges, high)
  local kept = {}
  for _, range in ipairs(ranges) do
    range.through = high and high < range.through and high or range.through
    kept[#kept + 1] = range.after < range.through and range or nil
  end
  if kept[1] then
    redis.call('SET', group.keys.skipped_ranges, cjson.encode(kept))
  else
    redis.call('DEL', group.keys.skipped_ranges)
  end
end

-- The group cannot know how the entries up to this padded id have ended, unless it has noted them.
function Skips.add_unknown(group, through)
  local ranges = { { after = '', through = through, state = 'unknown' } }
  for _, range in ipairs(read_ranges(group)) do
    if range.state == 'unknown' then
      ranges[1].through = range.through > through and range.through or through
    else
      ranges[#ranges + 1] = range
    end
  end
  write_ranges(group, ranges)
end

function Skips.add_range(group, after, through)
  local ranges = read_ranges(group)
  ranges[#ranges + 1] = { after = Ids.pad(after), through = Ids.pad(through), state = 'skipped' }
  local oldest = #ranges > MAX_RANGES and table.remove(ranges, ranges[1].state == 'unknown' and 2 or 1)
  write_ranges(group, ranges)
  if oldest then
    Skips.add_unknown(group, oldest.through)
  end
end

-- A dead letter may have outlived its entry, of which nothing then need be noted.
function Skips.add(group, entries)
  local key, members = group.keys.skipped_ids, {}
  local first = entries[1] and redis.call('XRANGE', group.stream, '-', '+', 'COUNT', 1)[1]
  local lowest = first and Ids.pad(first[1])
  for _, entry in ipairs(first and entries or {}) do
    if entry.padded >= lowest then
      Bulk.push(members, '0', entry.padded)
    end
  end
  Bulk.call('ZADD', key, members)
  local last_surplus = redis.call('ZRANGE', key, -MAX_IDS - 1, -MAX_IDS - 1)[1]
  if last_surplus then
    redis.call('ZREMRANGEBYLEX', key, '-', '[' .. last_surplus)
    Skips.add_unknown(group, last_surplus)
  end
end

-- The group will read again what follows this padded id.
function Skips.forget_after(group, padded)
  redis.call('ZREMRANGEBYLEX', group.keys.skipped_ids, '(' .. padded, '+')
  write_ranges(group, read_ranges(group), padded)
end

-- The stream no longer has what comes before this padded id.
function Skips.forget_before(group, padded)
  redis.call('ZREMRANGEBYLEX', group.keys.skipped_ids, '-', '(' .. padded)
  local kept = {}
  for _, range in ipairs(read_ranges(group)) do
    kept[#kept + 1] = range.through >= padded and range or nil
  end
  write_ranges(group, kept)
end

-- How a finished entry ended: 'done', 'skipped' or 'unknown'.
function Skips.state_of(group, padded)
  local state = redis.call('ZSCORE', group.keys.skipped_ids, padded) and 'skipped' or 'done'
  for _, range in ipairs(read_ranges(group)) do
    if state ~= 'skipped' and range.after < padded and padded <= range.through then
      state = range.state
    end
  end
  return state
end

-- Whether another program has put the group where it stands, past entries of which nothing is noted. `info` is its row
-- of XINFO GROUPS, which counts no entry as read in a group that has read nothing since it was placed.
function Skips.is_placed_by_others(group, info)
  local position = info['last-delivered-id']
  return not info['entries-read'] and info.consumers == 0 and position ~= '0-0' and Skips.state_of(group, Ids.pad(position)) == 'done'
end

return Skips
