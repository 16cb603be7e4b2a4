-- The keys of a stream's timers and schedules, which docs/internals/storage-streams.md describes.

-- `stem` is the stem of the stream's side keys, which comes before any group's name.
local function timer_keys(stem)
  return {
    due = stem .. 'timers',
    records = stem .. 'timer-records',
    count = stem .. 'timer-count',
    ticks = stem .. 'schedule-ticks',
    definitions = stem .. 'schedules',
    bodies = stem .. 'schedule-bodies',
  }
end

-- A timer's number orders those of one millisecond. Its member in `due` is that number and its key. Its record is that
-- number, the time of its first add, and its body.
local NUMBER_DIGITS, TIME_DIGITS = 16, 15

local function timer_number(record)
  return string.sub(record, 1, NUMBER_DIGITS)
end

local function timer_key(member)
  return string.sub(member, NUMBER_DIGITS + 1)
end

local function first_added(record)
  return tonumber(string.sub(record, NUMBER_DIGITS + 1, NUMBER_DIGITS + TIME_DIGITS))
end

local function timer_body(record)
  return string.sub(record, NUMBER_DIGITS + TIME_DIGITS + 1)
end

local function first_score(sorted_set)
  return tonumber(redis.call('ZRANGE', sorted_set, 0, 0, 'WITHSCORES')[2]) or math.huge
end

-- The ms until the first timer or tick is due, as a reply: false if there is none.
local function wait_for_timers(keys, now)
  if redis.call('EXISTS', keys.due, keys.ticks) == 0 then
    return false
  end
  return math.max(math.min(first_score(keys.due), first_score(keys.ticks)) - now, 0)
end

local function forget_count_if_last(keys)
  if redis.call('EXISTS', keys.due) == 0 then
    redis.call('DEL', keys.count)
  end
end

-- One list serves every body, since growing a new one took longer than the XADD.
local words = {}

-- A body is XADD's arguments after the key, each after its length as a little-endian 32-bit word. The last is the
-- envelope, which is left open for the time at which the entry was due.
local function add_body(stream, body, due_at)
  local byte, sub, count, at, size = string.byte, string.sub, 0, 1, #body
  while at <= size do
    local a, b, c, d = byte(body, at, at + 3)
    local last = at + 3 + a + 256 * (b + 256 * (c + 256 * d))
    count = count + 1
    words[count], at = sub(body, at + 4, last), last + 1
  end
  words[count] = words[count] .. due_at .. '}}'
  redis.call('XADD', stream, unpack(words, 1, count))
end
