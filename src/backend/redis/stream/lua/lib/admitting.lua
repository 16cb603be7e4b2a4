-- @include time, stream/ids, stream/labels, stream/leasing, stream/lines, stream/tracking, stream/turns

-- Reads new entries for a consumer that has rules, and sorts them in the same step: two consumers that read first and
-- sorted afterwards could pass each other. An entry is given at once, held in a line, or left waiting for a slot.

-- Keeps the script short, even if all of them must be held.
local MAX_READ = 512
-- Enough to show whether the next entries would be held.
local SAMPLE = 16
local missing = {}

-- The turn of each entry of a page that has a key, and those turns once each.
local function turns_in(page)
  local turn_at, distinct, labels, by_label, count = {}, {}, {}, {}, 0
  for at = 1, limit.order and #page or 0 do
    local label = label_of(page[at][2], limit.order)
    if label and not by_label[label] then
      count = count + 1
      labels[count], distinct[count] = label, { label = label, out = 0, run = false, is_given = false }
      by_label[label] = distinct[count]
    end
    turn_at[at], missing.order = by_label[label or false] or false, missing.order or not label
  end
  local texts = call_for(labels, 'HMGET', key.turns)
  for at = 1, count do
    if texts[at] then
      distinct[at].out, distinct[at].run = read_turn(texts[at])
    end
  end
  return turn_at, distinct
end

-- Only a group that was moved back reads an entry that is out. If that is running somewhere it stays pending, and
-- comes back as any entry does whose lease runs out. Gives the set of their ids.
local function already_out(page, turn_at)
  local ids, count, found = {}, 0, {}
  for at = 1, #turn_at do
    if turn_at[at] and turn_at[at].out > 0 then
      count = count + 1
      ids[count] = page[at][1]
    end
  end
  local labels = call_for(ids, 'HMGET', key.out)
  for at = 1, count do
    if labels[at] then
      found[ids[at]] = true
      if redis.call('ZSCORE', key.tracked, pad(ids[at])) or redis.call('ZSCORE', key.dead, pad(ids[at])) then
        append(to_acknowledge, ids[at])
      end
    end
  end
  return found
end

local function store_turns(distinct)
  local changed, first_of_run = {}, '1 ' .. token
  for at = 1, #distinct do
    local turn = distinct[at]
    changed[2 * at - 1] = turn.label
    changed[2 * at] = turn.out == 1 and turn.run == token and first_of_run or turn.out .. ' ' .. turn.run
  end
  call_for(changed, 'HSET', key.turns)
end

local own_runs, is_own_run = instance .. '.', {}

local function may_join(turn)
  if is_own_run[turn.run] == nil then
    is_own_run[turn.run] = string.sub(turn.run, 1, #own_runs) == own_runs
  end
  return left.followers > 0 and is_own_run[turn.run]
end

-- Sorts a page that has just been read, and so is pending. An entry *leads* if nothing of its key is out, and *follows*
-- if its key's run is this consumer's and still open. Those are given, as room and the rate allow. Any other is held,
-- which closes the run, so that no later entry can pass it. What is not given is tracked, and leaves the pending list.
local function admit(page)
  local turn_at, distinct = turns_in(page)
  local is_out = already_out(page, turn_at)
  local out, outs, held, waiting, tracked = {}, 0, {}, {}, {}

  -- True if it gave the entry.
  local function place(entry, turn, is_first, joins_run)
    local rate = is_first and limit.max and rate_label(entry[2])
    missing.by = missing.by or rate == '#'
    if not is_first and not joins_run then
      append(held, pad(entry[1]), order_line(turn.label))
    elseif rate and is_throttled(rate) then
      throttle(pad(entry[1]), rate)
    elseif joins_run or left.heads > 0 then
      give(entry, gives_runs and turn and turn.label, joins_run, rate)
      return true
    else
      append(waiting, digits(now), pad(entry[1]))
      append(tracked, '0', waiting[#waiting])
    end
    append(to_acknowledge, entry[1])
  end

  for at = 1, #page do
    local entry, turn = page[at], turn_at[at]
    if not turn then
      place(entry, turn, true, false)
    elseif not is_out[entry[1]] then
      local is_first = turn.out == 0
      local joins_run = not is_first and may_join(turn)
      turn.run = place(entry, turn, is_first, joins_run) and gives_runs and (turn.run or token) or CLOSED
      if is_first or joins_run then
        turn.out, outs = turn.out + 1, outs + 2
        out[outs - 1], out[outs] = entry[1], turn.label
      end
      -- The run's earlier entries may be done, and only their outcomes still on the way. It then fills a free slot.
      if joins_run and not turn.is_given then
        fill_free_slot()
      end
      turn.is_given = is_first or joins_run
    end
  end

  store_turns(distinct)
  call_for(out, 'HSET', key.out)
  call_for(waiting, 'ZADD', key.waiting)
  call_for(tracked, 'ZADD', key.tracked)
  hold(held)
end

-- It reads on past entries that must be held while a slot is free, so that a deep key holds up no other. Redis limits
-- a read only by count, so pages start at the size that the consumer thinks safe, and grow as the entries allow.
--
-- Holding an entry takes as long as giving it, and it must be given later all the same. So where the handlers keep up
-- with the claims, other keys are reached as soon by working through the deep one. Then it stops once the room for
-- followers is full or a whole page was held, and so lines drain faster than they fill.
local function admit_new()
  local read, most, is_barren = 0, tonumber(ARGV[12]), false
  local keeps_up = gives_runs and ARGV[17] == '1'
  if keeps_up and redis.call('EXISTS', key.lines) == 1 then
    most = math.min(most, SAMPLE)
  end
  while left.heads > 0 and left.bytes > 0 and read < MAX_READ and (left.free > 0 or left.followers > 0) do
    -- Any of them may turn out to be a follower, and holding one costs several times as much as giving it.
    local wanted = gives_runs and math.min(left.heads, math.max(left.free, left.followers)) or left.heads
    local count = math.min(is_barren and math.max(wanted, 2 * read) or wanted, most, MAX_READ - read)
    local reply = redis.call('XREADGROUP', 'GROUP', group, name, 'COUNT', count, 'STREAMS', stream, '>')
    local page, largest, free, given = reply and reply[1][2] or {}, 1, left.free, #entries
    for at = 1, #page do
      local size = weigh(page[at][2])
      largest = size > largest and size or largest
    end
    admit(page)
    if #page < count or keeps_up and (left.followers == 0 or #entries == given) then
      return
    end
    read, is_barren = read + count, free > 0 and left.free == free
    most = math.max(math.min(4 * most, math.floor(left.bytes / largest)), 1)
  end
end
