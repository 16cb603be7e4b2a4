-- @include stream/bodies, stream/claim, stream/entries, stream/group, stream/key-locks, stream/labels
-- @include stream/rereads

-- Reads new entries for a claim under rules, and sorts them in the same step: two consumers that read first and sorted
-- afterwards could pass each other. An entry is given at once, blocked behind its key, throttled, or left waiting for room.
local Intake = {}

-- Keeps the script short, even if all of them must be held.
local MAX_READ = 512
-- Enough to show whether the next entries would be blocked.
local SAMPLE = 16
-- The bounds of reading ahead for other keys: how often, and until how many keys wait and how many entries are held.
local SCAN_INTERVAL_MS, MAX_WAITING_KEYS, MAX_HELD = 250, 100, 10000

-- The lock of each body's key, and those locks once each.
local function locks_of(claim, bodies)
  local places, place_of, labels, count, path = {}, {}, {}, 0, claim.rules.order
  for at = 1, path and #bodies or 0 do
    local label = Labels.of(bodies[at], path)
    if not place_of[label] then
      count = count + 1
      labels[count], place_of[label] = label, count
    end
    places[at] = place_of[label]
  end
  claim.lacks_order_key = claim.lacks_order_key or place_of[Labels.MISSING] ~= nil
  local locks = KeyLocks.read(claim.group, labels)
  for at = 1, #places do
    places[at] = locks[places[at]]
  end
  return places, locks
end

-- Sorts rows that have just been read, and so are pending. An entry is a head if its key's lock is free, and a follower if
-- that is held by a prefetch of this consumer, and is open. Those are given, as room and the rate allow. Any other is blocked, which
-- closes the lock, so that no later entry can pass it.
local function sort(claim, rows)
  local group, bodies, holders, blocked, waiting = claim.group, {}, {}, {}, {}
  for at = 1, #rows do
    bodies[at] = rows[at][2]
  end
  local lock_at, locks = locks_of(claim, bodies)
  local rates, own_prefix = Claim.rate_labels(claim, bodies), group.member.instance .. '.'
  local is_own = { [claim.token] = true }

  -- True if it gave the entry.
  local function place_head(row, label, rate)
    if rate and Claim.is_throttled(claim, rate) then
      Claim.throttle(claim, { id = row[1], is_pending = true }, rate)
    elseif claim.heads > 0 then
      Claim.give(claim, row, label, false, rate)
      return true
    else
      waiting[#waiting + 1] = { id = row[1], is_pending = true }
    end
  end

  local function may_follow(lock, rate)
    if is_own[lock.token] == nil then
      is_own[lock.token] = string.sub(lock.token, 1, #own_prefix) == own_prefix
    end
    return claim.followers > 0 and is_own[lock.token] and not (rate and Claim.is_throttled(claim, rate))
  end

  local length = 0
  local function hold(lock, id)
    lock.count, holders[length + 1], holders[length + 2], length = lock.count + 1, id, lock.label, length + 2
  end

  for at = 1, #rows do
    local row, lock, rate = rows[at], lock_at[at], rates[at]
    if not lock then
      place_head(row, false, rate)
    elseif lock.count == 0 then
      lock.is_given = place_head(row, claim.prefetches and lock.label, rate)
      lock.token = lock.is_given and claim.prefetches and claim.token or KeyLocks.CLOSED
      hold(lock, row[1])
    elseif may_follow(lock, rate) then
      Claim.give(claim, row, lock.label, true, rate)
      hold(lock, row[1])
      -- The key's earlier entries may be done, and only their outcomes still on the way. It then fills a free slot.
      claim.free, lock.is_given = claim.free - (lock.is_given and 0 or 1), true
    else
      lock.token = KeyLocks.CLOSED
      blocked[#blocked + 1] = { id = row[1], is_pending = true, record = { key = lock.label } }
    end
  end
  KeyLocks.write(group, locks, holders)
  Entries.move(group, blocked, 'blocked')
  Entries.move(group, waiting, 'waiting')
end

-- Reads and sorts up to `count` entries. Redis limits a read only by count, so pages start at
-- the size that the consumer thinks safe, and grow as the entries allow.
local function read_page(claim, reading, count)
  local group, largest = claim.group, 1
  local owners = reading.may_reread and Rereads.owners(group, count)
  local reply = redis.call('XREADGROUP', 'GROUP', group.name, group.member.name, 'COUNT', count, 'STREAMS', group.stream, '>')
  local rows = reply and reply[1][2] or {}
  for at = 1, #rows do
    local size = Bodies.size(rows[at][2])
    claim.bytes, largest = claim.bytes - size, size > largest and size or largest
  end
  if rows[1] then
    group.info['last-delivered-id'] = rows[#rows][1]
    if owners then
      Rereads.sort(group, rows, owners, function(new)
        sort(claim, new)
      end)
    else
      sort(claim, rows)
    end
  end
  reading.left, reading.is_at_end = reading.left - #rows, #rows < count
  reading.page_size = math.max(math.min(4 * reading.page_size, math.floor(claim.bytes / largest), reading.left), 1)
end

local function may_read(claim, reading)
  return not reading.is_at_end and reading.left > 0 and claim.bytes > 0
end

-- It reads on past entries that must be held while a slot is free, so that a deep key holds up no other.
--
-- Holding an entry takes as long as giving it, and it must be given later all the same. So where the handlers keep up
-- with the claims, other keys are reached as soon by working through the deep one. Then it stops once the room for
-- followers is full or a whole page was held, and so queues drain faster than they fill.
local function fill_room(claim, reading, keeps_up)
  local is_barren = false
  if keeps_up and redis.call('EXISTS', claim.group.keys.key_queues) == 1 then
    reading.page_size = math.min(reading.page_size, SAMPLE)
  end
  while may_read(claim, reading) and claim.heads > 0 and (not claim.prefetches or claim.free > 0 or claim.followers > 0) do
    -- Any of them may turn out to be a follower, and holding one costs several times as much as giving it.
    local wanted = claim.prefetches and math.min(claim.heads, math.max(claim.free, claim.followers)) or claim.heads
    local free, given = claim.free, #claim.rows
    read_page(claim, reading, math.min(is_barren and math.max(wanted, 2 * (MAX_READ - reading.left)) or wanted, reading.page_size))
    if keeps_up and (claim.followers == 0 or #claim.rows == given) or claim.free <= 0 and #claim.rows == given then
      return
    end
    is_barren = free > 0 and claim.free == free
  end
end

-- A few deep keys can keep every slot busy, and then nothing would read on to the keys behind them. So now and then a
-- claim reads ahead all the same. A key that it finds waits for a slot, and gets one before the deep keys' next entries.
local function scan_for_keys(claim, reading)
  local group = claim.group
  local scanned_at = tonumber(redis.call('HGET', group.keys.rules, 'scanned at')) or 0
  if group.now - scanned_at < SCAN_INTERVAL_MS or Entries.count(group, 'held') >= MAX_HELD then
    return
  end
  while may_read(claim, reading) and redis.call('ZCOUNT', group.keys.ready, '-inf', group.now) < MAX_WAITING_KEYS do
    read_page(claim, reading, math.min(reading.page_size, MAX_WAITING_KEYS))
  end
  if not reading.is_at_end then
    redis.call('HSET', group.keys.rules, 'scanned at', group.now)
  end
end

-- `options` has `firstRead`, the size of the first page, and `keepsUp`, if the handlers are as quick as the claims.
function Intake.read(claim, options)
  local reading = { left = MAX_READ, page_size = math.min(options.firstRead, MAX_READ) }
  reading.may_reread = Rereads.are_ahead(claim.group, Group.position(claim.group))
  fill_room(claim, reading, claim.prefetches and options.keepsUp)
  if claim.rules.order and not options.keepsUp and claim.rows[1] and may_read(claim, reading) then
    scan_for_keys(claim, reading)
  end
  Claim.flush(claim)
end

return Intake
