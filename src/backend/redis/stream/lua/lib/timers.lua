-- @include stream/bodies

-- A stream's timers and schedules. Each function that takes `keys` takes those of Keys.of_stream.
--
-- A timer's number orders those of one millisecond. Its member in `timers` is that number and its key. Its record is that
-- number, the time of its first add, and its body.
local Timers = {}

local NUMBER_DIGITS, TIME_DIGITS = 16, 15

-- The member and the record of a new timer.
function Timers.make(keys, key, first_added, body)
  local number = string.format('%0' .. NUMBER_DIGITS .. '.0f', redis.call('INCR', keys.timer_count))
  return number .. key, number .. string.format('%0' .. TIME_DIGITS .. '.0f', first_added) .. body
end

function Timers.member(record, key)
  return string.sub(record, 1, NUMBER_DIGITS) .. key
end

function Timers.key(member)
  return string.sub(member, NUMBER_DIGITS + 1)
end

function Timers.first_added(record)
  return tonumber(string.sub(record, NUMBER_DIGITS + 1, NUMBER_DIGITS + TIME_DIGITS))
end

function Timers.body(record)
  return string.sub(record, NUMBER_DIGITS + TIME_DIGITS + 1)
end

function Timers.first_score(sorted_set)
  return tonumber(redis.call('ZRANGE', sorted_set, 0, 0, 'WITHSCORES')[2]) or math.huge
end

-- When the first timer or tick is due, if there is one.
function Timers.first_due(keys)
  return redis.call('EXISTS', keys.timers, keys.schedule_ticks) > 0
    and math.min(Timers.first_score(keys.timers), Timers.first_score(keys.schedule_ticks))
end

-- The ms until then, as a reply: false if there is none.
function Timers.wait(keys, now)
  local due = Timers.first_due(keys)
  return due and math.max(due - now, 0)
end

function Timers.forget_count_if_last(keys)
  if redis.call('EXISTS', keys.timers) == 0 then
    redis.call('DEL', keys.timer_count)
  end
end

-- Adds a body to the stream, and gives its id. A body is XADD's arguments after the key. The last is the envelope, which
-- is left open for the time at which the entry was due. `words` is any list: growing a new one takes longer than the XADD.
function Timers.add(stream, body, due_at, words)
  local count = Bodies.unpack(body, words)
  words[count] = words[count] .. due_at .. '}}'
  return redis.call('XADD', stream, unpack(words, 1, count))
end

return Timers
