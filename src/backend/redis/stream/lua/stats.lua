#!lua flags=no-writes
-- @effect repeatable
-- @include replies, time, stream/add-times, stream/backlog, stream/entries, stream/group, stream/ids, stream/keys
-- @include stream/timers

-- Describes a stream and its groups, until it has spent long enough on counting entries.
-- Options: skip, how many groups to pass over
-- Reply: { length, timers, overdue timers and ticks, the ms by which the first is or nil, the age of the first entry if there
--        is no group or nil }; { name, lag, the id up to which that was counted if it is only a lower bound or nil, pending,
--        retrying, dead, consumers, held, 1 if paused, the age of its oldest unfinished entry or nil } for each group; 1 if
--        more follow; 1 if nothing tells the age of some entries
local stream, options, now = KEYS[1], cjson.decode(ARGV[1]), server_time()
local length, groups, index = redis.call('XLEN', stream), Group.all(KEYS, now), AddTimes.key(KEYS[2])
local info = length > 0 and by_name(redis.call('XINFO', 'STREAM', stream))
local spent = 0

local is_whole = info and info['entries-added'] == length
-- Before Redis 7.4 and Valkey 8, a group's count of read entries reaches neither a replica nor the append-only file.
-- A version has a byte for each part. The WebAssembly build's Lua cannot read a hexadecimal literal.
local REDIS_7_4, VALKEY_8 = 7 * 65536 + 4 * 256, 8 * 65536
local keeps_count = (redis.REDIS_VERSION_NUM or math.huge) >= REDIS_7_4 or (redis.VALKEY_VERSION_NUM or 0) >= VALKEY_8

local function count(group, after, last)
  local entries, stopped_at, share = Backlog.count(group.stream, after, last)
  spent = spent + share
  return entries, stopped_at
end

-- The server's own figure can be too high for ever, after a trim of unread entries or a failover, and nothing shows
-- that it is. So entries are counted, first on the side where that figure puts fewer. It stands itself only where both
-- sides are too long to count, the stream has lost no entry, and the server is one that keeps its count.
local function lag_of(group)
  local position, claimed = Group.position(group), group.info.lag
  local function subtract_read()
    local read, stopped_at = count(group, '0-0', position)
    return not stopped_at and length - read
  end
  local has_read_few = (claimed or 0) > length / 2
  local lag = has_read_few and subtract_read()
  if lag then
    return lag
  end
  local unread, stopped_at = count(group, position, '+')
  lag = not stopped_at and unread or not has_read_few and subtract_read() or is_whole and keeps_count and claimed
  return lag or unread, not lag and stopped_at
end

local function age_of(id)
  return id and math.max(now - AddTimes.of(index, id), 0) or false
end

local function describe(group)
  Group.require_ready(group)
  local first, lag, counted_to = Backlog.first(group), lag_of(group)
  return {
    group.name,
    lag,
    counted_to or false,
    group.info.pending + Entries.count(group, 'running'),
    Entries.count(group, 'retrying'),
    Entries.count(group, 'dead'),
    group.info.consumers,
    Entries.count(group, 'held'),
    Group.pause(group) and 1 or 0,
    age_of(first and Ids.unpad(first)),
  }
end

local rows = {}
for at = options.skip + 1, #groups do
  rows[#rows + 1] = spent < 1 and describe(groups[at]) or nil
end

local keys = Keys.of_stream(KEYS[2])
local first_due = Timers.first_due(keys)
local whole = {
  length,
  redis.call('ZCARD', keys.timers),
  redis.call('ZCOUNT', keys.timers, '-inf', now) + redis.call('ZCOUNT', keys.schedule_ticks, '-inf', now),
  first_due and first_due <= now and now - first_due,
  age_of(info and #groups == 0 and info['first-entry'][1]),
}
return { whole, rows, options.skip + #rows < #groups and 1 or 0, info and AddTimes.unmarked(index, info) and 1 or 0 }
