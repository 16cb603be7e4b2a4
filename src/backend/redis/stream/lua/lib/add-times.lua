-- @include replies, time, stream/ids, stream/keys

-- When a stream's entries were added.
--
-- An id that the server chose begins with that time. One that the producer chose, such as a sink's offset, says nothing,
-- so such a stream has an index beside it. The index is a stream of marks. A mark's own id is a time, and its one field
-- is the id of the last entry that was there by then. So an entry was added at the first mark that reaches it.
--
-- A sink marks each of its writes. Entries that nobody marked count as added when they are first noticed, which never
-- makes one older than it is. Both halves of a mark rise, so one is found by bisection.
local AddTimes = {}

-- Redis is from 2009, and a server's clock may have been set back since it chose an id.
local EARLIEST_ID_TIME, MAX_CLOCK_STEP = 1230768000000, 24 * 3600 * 1000
local PRUNE_EVERY = 128

local function read_mark(reply)
  return reply[1] and { id = reply[1][1], time = Ids.time(reply[1][1]), reaches = reply[1][2][2] }
end

local function first_mark_from(index, time)
  return read_mark(redis.call('XRANGE', index, digits(time), '+', 'COUNT', 1))
end

local function last_mark_to(index, last)
  return read_mark(redis.call('XREVRANGE', index, last, '-', 'COUNT', 1))
end

-- The time of the first mark that reaches an id, if one does.
local function marked_time(index, id)
  local wanted, newest = Ids.pad(id), last_mark_to(index, '+')
  if not newest or Ids.pad(newest.reaches) < wanted then
    return nil
  end
  local low, high = first_mark_from(index, 0).time, newest.time
  while low < high do
    local middle = math.floor((low + high) / 2)
    local mark = last_mark_to(index, digits(middle))
    if Ids.pad(mark.reaches) >= wanted then
      high = mark.time
    else
      low = first_mark_from(index, middle + 1).time
    end
  end
  return high
end

local function can_be_time(id)
  return Ids.time(id) >= EARLIEST_ID_TIME and Ids.time(id) <= server_time() + MAX_CLOCK_STEP
end

-- A sink's offset may be as large as a time.
local function is_offset(entry)
  local offset = by_name(entry[2]).offset
  return offset and entry[1] == offset .. '-1'
end

-- `stem` is that of the stream's side keys.
function AddTimes.key(stem)
  return Keys.of_stream(stem).add_times
end

-- Notes that the entries up to `last_id` are there by now. `first_id` is the first of them that is known to be new.
function AddTimes.mark(stream, index, first_id, last_id)
  local newest = last_mark_to(index, '+')
  if newest and Ids.pad(newest.reaches) >= Ids.pad(first_id) then
    -- Ids have gone back, so the stream was deleted and made anew.
    redis.call('UNLINK', index)
  end
  redis.call('XADD', index, '*', 'last', last_id)
  if redis.call('XLEN', index) % PRUNE_EVERY == 0 then
    local oldest = redis.call('XRANGE', stream, '-', '+', 'COUNT', 1)[1]
    redis.call('XTRIM', index, 'MINID', digits(marked_time(index, oldest[1])))
  end
end

-- The id of the stream's last entry, if a mark is needed there. `info` is XINFO STREAM, by name.
function AddTimes.unmarked(index, info)
  local first, last, newest = info['first-entry'], info['last-entry'], last_mark_to(index, '+')
  local reached = Ids.pad(newest and newest.reaches or '0-0')
  local function lacks_time(entry)
    return Ids.pad(entry[1]) > reached and (not can_be_time(entry[1]) or is_offset(entry))
  end
  local is_made_anew = reached > Ids.pad(info['last-generated-id'])
  return last and (is_made_anew or lacks_time(first) or lacks_time(last)) and last[1] or nil
end

-- Marks what needs it, and gives the highest id that the stream has had. The stream must exist.
function AddTimes.catch_up(stream, index)
  local info = by_name(redis.call('XINFO', 'STREAM', stream))
  local unmarked = AddTimes.unmarked(index, info)
  if unmarked then
    AddTimes.mark(stream, index, unmarked, unmarked)
  end
  return info['last-generated-id']
end

-- When an entry was added, or nil if its id tells that.
function AddTimes.unless_in_id(index, id)
  return marked_time(index, id) or not can_be_time(id) and server_time() or nil
end

function AddTimes.of(index, id)
  return AddTimes.unless_in_id(index, id) or Ids.time(id)
end

-- The id that parts the entries added before `time` from the others, and from all that are yet to come.
function AddTimes.last_id_before(stream, index, time)
  if time <= 0 then
    return '0-0'
  end
  local top = AddTimes.catch_up(stream, index)
  local mark = last_mark_to(index, digits(time - 1))
  local marked = Ids.pad(mark and mark.reaches or '0-0')
  local by_id = Ids.pad(digits(time - 1) .. '-18446744073709551615')
  local last = (first_mark_from(index, time) or marked > by_id) and marked or by_id
  return last < Ids.pad(top) and Ids.unpad(last) or top
end

return AddTimes
