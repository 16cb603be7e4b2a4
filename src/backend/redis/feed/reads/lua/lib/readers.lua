-- @include time, feed/context, feed/reads/horizon, feed/reads/window

-- A timeline is a sorted set `<kind>:<name>` of ids by time. A reader goes along one in the window's direction:
--
--   kind, name, timeline  which one, and its key
--   time, id              the entry at which it stands
--   rows, at              ids and scores that were read ahead, and the index of the next
--   rank                  that of the entry after them all, once it is known
--
-- The readers that stand at an entry form a binary heap, so `heap[1]` has the next entry of them all.
local heap = {}
local range_by_rank, rank_of = upwards and 'ZRANGE' or 'ZREVRANGE', upwards and 'ZRANK' or 'ZREVRANK'

-- How the keys of a kind of timeline start, for kinds that lie in another shard (feed-across.lua).
local stems = {}

local function define_kind(kind, stem)
  stems[kind] = stem
end

local function timeline_of(kind, name)
  return stems[kind] and stems[kind] .. name or root .. kind .. ':' .. name
end

-- Puts a reader into the gap at an index, or as far above it as it belongs. This and `pop` are a page's inner
-- loop, so they compare times themselves and call `precedes` only on a tie.
local function lift(reader, at)
  local time = reader.time
  while at > 1 do
    local above = (at - at % 2) / 2
    local parent = heap[above]
    if time == parent.time then
      if not precedes(reader, parent) then
        break
      end
    elseif (time < parent.time) ~= upwards then
      break
    end
    heap[at], at = parent, above
  end
  heap[at] = reader
end

-- Moves the earlier child up into each gap, down to a leaf, and fills the last gap with the last reader.
local function pop()
  local first, size, at = heap[1], #heap, 1
  while at * 2 <= size do
    local below = at * 2
    local child, other = heap[below], heap[below + 1]
    if other and other.time == child.time then
      below = precedes(other, child) and below + 1 or below
    elseif other and (other.time < child.time) == upwards then
      below = below + 1
    end
    heap[at], at = heap[below], below
  end
  local last = heap[size]
  heap[size] = nil
  if at < size then
    lift(last, at)
  end
  return first
end

-- The rank of the first entry past a place, by bisection, since any number may share its time.
local function rank_past(timeline, place)
  local score = place.score or digits(place.time)
  local low = upwards and redis.call('ZCOUNT', timeline, '-inf', '(' .. score)
    or redis.call('ZCOUNT', timeline, '(' .. score, '+inf')
  local high = low + redis.call('ZCOUNT', timeline, score, score)
  spend(8)
  while low < high do
    local middle = math.floor((low + high) / 2)
    local rank = digits(middle)
    if precedes(place, { time = place.time, id = redis.call(range_by_rank, timeline, rank, rank)[1] }) then
      high = middle
    else
      low = middle + 1
    end
    spend(4)
  end
  return low
end

-- Puts a reader on the heap at its next entry, if it has one.
local function advance(reader)
  local rows, at = reader.rows, reader.at
  if at > #rows then
    -- It was asked for two entries down to the horizon, and had one.
    if not reader.rank and #rows == 2 and not upwards and reader.time >= (horizon.time or reader.time) then
      return put_off(reader.kind, reader.name)
    end
    local rank = reader.rank or redis.call(rank_of, reader.timeline, reader.id) + 1
    -- An entry fills two rows, so each read is twice the size of the last.
    local count = #rows < 2 and 2 or #rows > 128 and 128 or #rows
    rows, at = redis.call(range_by_rank, reader.timeline, rank, rank + count - 1, 'WITHSCORES'), 1
    reader.rows, reader.rank = rows, rank + count
    spend(6 + #rows / 2)
  end
  if rows[at] then
    reader.id, reader.time, reader.at = rows[at], rows[at + 1] + 0, at + 2
    lift(reader, #heap + 1)
  end
end

-- Makes a reader go on at a rank, when it next advances.
local function move_to(reader, rank)
  reader.rows, reader.at, reader.rank = {}, 1, rank
end

-- Gives each timeline that was put off a reader, which stands just past all entries of the horizon's time.
local function recall_put_off()
  local list = take_put_off()
  for at = 1, #list, 2 do
    local kind, name = list[at], list[at + 1]
    lift({ kind = kind, name = name, timeline = timeline_of(kind, name), time = horizon.time, id = '' }, #heap + 1)
  end
end

-- Starts a reader at the timeline's first entry in the window. No entry's time is above `bound`.
local function open_reader(kind, name, bound)
  local timeline = timeline_of(kind, name)
  local is_whole = not upwards and (not start or bound < start.time)
  local rows, rank
  -- Most timelines give a page that goes down one entry, and reading a second shows that without another call.
  if is_whole then
    rows, rank = redis.call('ZREVRANGE', timeline, '0', '1', 'WITHSCORES'), 2
  elseif upwards then
    local from = start and start.score or '-inf'
    rows = redis.call('ZRANGEBYSCORE', timeline, from, '+inf', 'WITHSCORES', 'LIMIT', '0', '1')
  else
    rows = redis.call('ZREVRANGEBYSCORE', timeline, start.score, horizon.score, 'WITHSCORES', 'LIMIT', '0', '2')
  end
  local id = rows[1]
  if not id then
    if not is_whole then
      put_off(kind, name)
    end
    return spend(3)
  end
  spend(5)
  local time = rows[2] + 0
  local reader =
    { kind = kind, name = name, timeline = timeline, time = time, id = id, rows = rows, at = 3, rank = rank }
  if start and time == start.time then
    move_to(reader, rank_past(timeline, start))
    return advance(reader)
  elseif not is_whole and not upwards then
    raise_horizon(time, rows[2])
  end
  lift(reader, #heap + 1)
end

-- A reader that an earlier script left has no rows, and its timeline may have changed since. This finds its
-- place again, and says whether its entry is still there.
local function find_place(reader)
  local is_there = tonumber(redis.call('ZSCORE', reader.timeline, reader.id)) == reader.time
  spend(3)
  move_to(reader, not is_there and rank_past(reader.timeline, reader) or nil)
  return is_there
end
