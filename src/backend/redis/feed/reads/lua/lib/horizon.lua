-- @include feed/reads/window

-- A later page has to look into every timeline that has an entry before its start, and most have nothing for it. So
-- it keeps the times of the best first entries that it has seen, a few more than a page holds. The last of them is the
-- *horizon*, and a timeline is asked only for what is not below that. One that has no more of that is *put off*, and
-- has no reader. It matters again only if so many entries turn out gone or hidden that the page passes the horizon.
local HORIZON_RANK = limit + 4
local best_times, score_of = {}, {}

-- Until there is a `time`, the `score` to read down to is the window's end. `put_off` has a kind and a name for each.
local horizon = { time = nil, score = stop and stop.score or '-inf', put_off = {} }

-- The time is not below the horizon. `score` is the same as the server wrote it, since writing a number is slow.
local function raise_horizon(time, score)
  local at = best_times[HORIZON_RANK] and HORIZON_RANK or #best_times + 1
  while at > 1 and best_times[at - 1] < time do
    best_times[at], at = best_times[at - 1], at - 1
  end
  best_times[at], score_of[time] = time, score
  local last = best_times[HORIZON_RANK]
  if last then
    horizon.time, horizon.score = last, score_of[last]
  end
end

-- A bound that lies behind the window's start is most likely the time of an entry, so those give a horizon before any
-- timeline is opened. `rows` are names and bounds, from the lowest up.
local function foresee_horizon(rows)
  if upwards or not start then
    return
  end
  local last = 0
  while rows[last + 2] and rows[last + 2] + 0 < start.time do
    last = last + 2
  end
  for at = last, 2, -2 do
    local time = rows[at] + 0
    if (horizon.time and time <= horizon.time) or (stop and time < stop.time) then
      break
    end
    raise_horizon(time, rows[at])
  end
end

-- With no horizon, such a timeline has nothing more in the window.
local function put_off(kind, name)
  if horizon.time then
    local list = horizon.put_off
    local n = #list
    list[n + 1], list[n + 2] = kind, name
  end
end

local function take_put_off()
  local list = horizon.put_off
  horizon.put_off = {}
  return list
end
