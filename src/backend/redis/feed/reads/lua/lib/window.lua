-- @include feed/context

-- The part of a list that a script is to read, and the order in which it does. A place in a list is a
-- `time` and an `id`. The last eight arguments say this (`Window` in merge.rs), and are taken off ARGV:
--
--   limit
--   'up' or 'down'
--   the time and id to start past, or two empty strings
--   the time and id to stop short of, likewise
--   the slice (lib/followees.lua) and the readers (lib/merge.lua) with which the last reply ended, or ''
local limit, upwards, start, stop, slice, saved_readers
do
  local base = #ARGV - 8
  local function place_at(n)
    return ARGV[base + n] ~= '' and { score = ARGV[base + n], time = tonumber(ARGV[base + n]), id = ARGV[base + n + 1] }
  end
  limit, upwards, start, stop = tonumber(ARGV[base + 1]), ARGV[base + 2] == 'up', place_at(3), place_at(5)
  slice, saved_readers = ARGV[base + 7], ARGV[base + 8]
  for n = 8, 1, -1 do
    ARGV[base + n] = nil
  end
end

-- Ends a window that goes down, and has no end yet, after the entries of a time.
local function stop_below(time)
  stop = stop or { time = time, id = '' }
end

-- Lua's own `<` on strings follows the server's locale, so ids are compared as arrays of their bytes.
local id_bytes = {}

local function is_id_below(a, b)
  local x, y = id_bytes[a] or { a:byte(1, -1) }, id_bytes[b] or { b:byte(1, -1) }
  id_bytes[a], id_bytes[b] = x, y
  spend(1 + #a / 32)
  for i = 1, #x do
    if x[i] ~= y[i] then
      return x[i] < (y[i] or -1)
    end
  end
  return #x < #y
end

-- Whether the page reaches the place `a` before `b`.
local function precedes(a, b)
  local a_time, b_time = a.time, b.time
  if a_time ~= b_time then
    return (a_time < b_time) == upwards
  elseif upwards then
    return is_id_below(a.id, b.id)
  end
  return is_id_below(b.id, a.id)
end
