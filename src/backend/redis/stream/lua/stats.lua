#!lua flags=no-writes
-- @effect repeatable
-- @include replies, time, stream/add-times, stream/groups, stream/timers

-- Describes groups, until it has spent long enough on counting entries.
-- ARGV: how many groups to skip
-- Reply: the stream's length; { name, lag or nil, pending, retrying, dead, consumers, held, 1 if paused, the age of its
--        oldest unfinished entry or nil } for each; 1 if more follow; how many timers wait; 1 if nothing tells the age of
--        some entries
local MAX_COUNTED, MAX_BYTES, MAX_PAGE = 5000, 8 * 1024 * 1024, 128
local counted_entries, counted_bytes = 0, 0

-- The number of entries above `after` and up to `last`, or nil if there are too many to count.
local function count(after, last)
  local entries, bytes, page_size = 0, 0, 1
  repeat
    local page = entries_after(after, last, page_size)
    for _, entry in ipairs(page) do
      after, entries = entry[1], entries + 1
      for _, part in ipairs(entry[2]) do
        bytes = bytes + #part
      end
    end
    local is_last = #page < page_size
    if is_last or entries > MAX_COUNTED or bytes > MAX_BYTES then
      counted_entries, counted_bytes = counted_entries + entries, counted_bytes + bytes
      return is_last and entries or nil
    end
    page_size = math.min(page_size * 2, MAX_PAGE)
  until false
end

local info = #groups > 0 and by_name(redis.call('XINFO', 'STREAM', stream))
local is_whole = info and info['entries-added'] == length
-- Before Redis 7.4 and Valkey 8, a group's count of read entries reaches neither a replica nor the append-only file.
-- A version has a byte for each part. The WebAssembly build's Lua cannot read a hexadecimal literal.
local REDIS_7_4, VALKEY_8 = 7 * 65536 + 4 * 256, 8 * 65536
local keeps_count = (redis.REDIS_VERSION_NUM or math.huge) >= REDIS_7_4 or (redis.VALKEY_VERSION_NUM or 0) >= VALKEY_8

-- The server's own figure can be too high for ever, after a trim of unread entries or a failover, and nothing shows
-- that it is. So entries are counted, on the side where that figure puts fewer. It stands itself only where both
-- sides are too long to count, the stream has lost no entry, and the server is one that keeps its count.
local function lag_of(group)
  local position = group['last-delivered-id']
  local function count_unread()
    return count(position, '+')
  end
  local function subtract_read()
    local read = count('0-0', position)
    return read and length - read
  end
  local lag
  if (group.lag or 0) > length / 2 then
    lag = subtract_read() or count_unread()
  else
    lag = count_unread() or subtract_read()
  end
  return lag or (is_whole and keeps_count and group.lag)
end

local index = add_times.key(KEYS[2])
local is_unmarked = info and add_times.unmarked(index, info) and 1 or 0

local function oldest_age(group)
  local unread = entries_after(group['last-delivered-id'], '+', 1)[1]
  local pending = redis.call('XPENDING', stream, group.name, '-', '+', 1)[1]
  local tracked = redis.call('ZRANGE', side_key(group, 'tracked'), 0, 0)[1]
  local oldest = math.huge
  for _, id in pairs({ unread and unread[1], pending and pending[1], tracked }) do
    oldest = math.min(oldest, add_times.of(index, id))
  end
  return oldest < math.huge and math.max(server_time() - oldest, 0)
end

local function is_paused(group)
  local resting_until = tonumber(redis.call('GET', side_key(group, 'resting')))
  return resting_until and resting_until >= server_time() or redis.call('EXISTS', side_key(group, 'paused')) == 1
end

local rows, timers = {}, redis.call('ZCARD', timer_keys(KEYS[2]).due)
for at = ARGV[1] + 1, #groups do
  if counted_entries > MAX_COUNTED or counted_bytes > MAX_BYTES then
    return { length, rows, 1, timers, is_unmarked }
  end
  local group = groups[at]
  local function size(kind)
    return redis.call('ZCARD', side_key(group, kind))
  end
  rows[#rows + 1] = {
    group.name,
    lag_of(group) or false,
    group.pending + size('leased'),
    size('waiting') + size('suspects'),
    size('dead'),
    group.consumers,
    redis.call('HLEN', side_key(group, 'held')),
    is_paused(group) and 1 or 0,
    oldest_age(group),
  }
end
return { length, rows, 0, timers, is_unmarked }
