#!lua flags=
-- @effect repeatable
-- @include time, stream/dedupe, stream/keys, stream/timers, stream/wakeup

-- Sets timers.
-- KEYS: the stream; the stem of its side keys
-- ARGV: the receipt's token, or ''; the ms for which to keep it; then for each timer: its key; the ms for which to
--       remember that, or '' if it was generated; 'after' or 'at'; that time; '' or 'replace'; maxWait or ''; its body
-- Reply: for each, its key; or, in a list of one, what the first add of its key gave, or the key of the timer that it replaced
local keys, dedupe = Keys.of_stream(KEYS[2]), Dedupe.keys(KEYS[2])
local WORDS = 7

-- It fails now, and not when the timer is due, if the key holds something else.
redis.call('XLEN', KEYS[1])

-- Rounded up, so that no delay is cut short. Keys are judged by the millisecond before, so that none is either.
local time = redis.call('TIME')
local now = time[1] * 1000 + math.ceil(time[2] / 1000)
local dedupe_now = now - 1
local was_due, soonest = Timers.first_score(keys.timers), math.huge

local function set_timer(key, window, basis, offset, replaces, max_wait, body)
  local waiting = redis.call('HGET', keys.timer_records, key)
  if replaces == '' then
    local first_result = waiting and key or window ~= '' and Dedupe.recall(dedupe, { key }, dedupe_now)[1]
    if first_result then
      return { first_result }
    end
  elseif waiting then
    redis.call('ZREM', keys.timers, Timers.member(waiting, key))
  end

  local first_at = waiting and Timers.first_added(waiting) or now
  local due = basis == 'at' and tonumber(offset) or now + offset
  due = math.min(due, first_at + (tonumber(max_wait) or math.huge))
  local member, record = Timers.make(keys, key, first_at, body)
  redis.call('ZADD', keys.timers, digits(due), member)
  redis.call('HSET', keys.timer_records, key, record)
  if window ~= '' then
    Dedupe.remember(dedupe, { key, key }, { digits(now + window), key })
  end
  soonest = math.min(soonest, due)
  return waiting and { key } or key
end

local function set_timers()
  local results = {}
  for at = 3, #ARGV, WORDS do
    results[#results + 1] = set_timer(unpack(ARGV, at, at + WORDS - 1))
  end
  if soonest < was_due then
    Wakeup.send(KEYS[2])
  end
  return results
end

return Dedupe.add_once(dedupe, dedupe_now, ARGV[1], ARGV[2], (#ARGV - 2) / WORDS, set_timers)
