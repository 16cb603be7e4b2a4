-- @include time, stream/ids, stream/labels, stream/limits, stream/lines, stream/tracking, stream/turns

-- One claim's takings, and what it may still take. Only claim.lua and its libraries use this.
-- ARGV: the lease token; claimAfter in ms, or ''; maxStalls; the queue to take from; the most entries that need a slot
--       of their own; how many of them would start at once; the most that follow another of their key, or '' for no
--       runs; the bytes after which to stop; how many to read at first; how many entries share a slot; the most ms
--       until they start; how many more fit in a slot that the consumer has; the rules; 1 if its handlers keep up
--       with its claims
local token, rules = ARGV[4], read_rules(ARGV[16])
local left = { heads = tonumber(ARGV[8]), free = tonumber(ARGV[9]), followers = tonumber(ARGV[10]), bytes = tonumber(ARGV[11]) }
local per_slot, start_delay = tonumber(ARGV[13]), tonumber(ARGV[14])
local limit = rules or {}
local gives_runs = left.followers ~= nil
local entries, lost = {}, {}
local to_pend, to_acknowledge, permits_left, is_logged = {}, {}, {}, {}

-- Under group concurrency, the entry that stands for each slot taken, and how many more fit in the last of them.
local slot_holders = {}

left.slots, left.in_slot = free_slots(limit), tonumber(ARGV[15])
left.heads = math.min(left.heads, left.slots * per_slot + left.in_slot, limit.max and not limit.by and permits(limit, '') or math.huge)
left.followers = left.followers or 0
-- A follower from a line costs three times as much as a new one, so fewer of those keep the script short.
left.from_lines = 256

-- Counts an entry's bytes against the claim's, and gives them.
local function weigh(fields)
  local size = 0
  for at = 1, #fields do
    size = size + #fields[at]
  end
  left.bytes = left.bytes - size
  return size
end

-- An entry's fields, or its stored body. Nil if it is gone.
local function read_body(padded, record)
  local body = record and record.replayed and redis.call('HGET', key.bodies, padded)
  if body then
    left.bytes = left.bytes - #body
    return body
  end
  local id = unpad(padded)
  local entry = redis.call('XRANGE', stream, id, id)[1]
  weigh(entry and entry[2] or {})
  return entry and entry[2]
end

local function lose(padded, record)
  untrack(padded, record or {})
  lost[#lost + 1] = unpad(padded)
end

-- The label under which an entry's start is counted, or nil with no rate limit. Entries that lack the field share one.
local function rate_label(body)
  return limit.max and (limit.by and (label_of(body, limit.by) or '#') or '')
end

local function permits_for(label)
  permits_left[label] = permits_left[label] or permits(limit, label)
  return permits_left[label]
end

-- Whether an entry must go to its value's line: there is no permit, or others stand there before it.
local function is_throttled(label)
  return limit.by and (permits_for(label) == 0 or redis.call('ZSCORE', key.throttled, label))
end

local function throttle(padded, label)
  hold({ padded, rate_line(label) })
  if not redis.call('ZSCORE', key.throttled, label) then
    redis.call('ZADD', key.throttled, digits(now + rate_wait(limit, label)), label)
  end
end

local function log_start(id, label)
  permits_left[label] = permits_for(label) - 1
  redis.call('ZADD', starts_key(label), digits(now + start_delay), token .. ' ' .. id)
  if not is_logged[label] then
    is_logged[label] = true
    keep_log(label, now + start_delay + limit.per)
  end
end

local function runs_alone(record)
  return record and (record.alone or record.stalls > 0)
end

-- A batch is one handler. Its last entry stands for it, since that ends last if the consumer cuts batches elsewhere.
local function take_slot(padded, record)
  if left.in_slot == 0 or runs_alone(record) then
    slot_holders[#slot_holders + 1] = padded
    left.slots, left.in_slot = left.slots - 1, runs_alone(record) and 0 or per_slot - 1
  else
    left.in_slot = left.in_slot - 1
    -- A slot that the consumer had before this claim keeps its holder.
    if slot_holders[1] then
      slot_holders[#slot_holders] = padded
    end
  end
  left.heads = math.min(left.heads, left.slots * per_slot + left.in_slot)
end

local function fill_free_slot()
  left.free = left.free - 1
end

-- Gives the consumer an entry, { id, body }, and adds: its key's label or false, 1 if it follows another, its rate's
-- label, and its record. The reply ends at the last of these that says anything.
-- `padded` is set unless it has just been read, and so is pending. One that has never been delivered has no record,
-- and costs least as a pending entry. Group concurrency needs a lease all the same, since it counts those.
local function give(entry, label, follows, rate, padded, record)
  entry[3], entry[4] = label or false, follows and 1 or nil
  if rate or record then
    entry[4], entry[5] = follows and 1 or 0, rate or false
  end
  if follows then
    left.followers = left.followers - 1
  else
    left.heads = left.heads - 1
    fill_free_slot()
  end
  if record or limit.concurrency then
    to_acknowledge[#to_acknowledge + 1] = not padded and entry[1] or nil
    padded = padded or pad(entry[1])
    track(padded, record or new_record(), key.leased, now, token)
  elseif padded then
    to_pend[#to_pend + 1] = padded
  end
  if limit.concurrency then
    take_slot(padded, record)
  end
  if rate then
    log_start(entry[1], rate)
  end
  if record then
    entry[6], entry[7], entry[8], entry[9] = record.failures, record.stalls, record.retriedAt, record.alone and 1 or 0
  end
  entries[#entries + 1] = entry
end

-- An entry that has its key's turn has just been given. Those behind it join its run, up to one that has failed or stalled.
local function give_followers(label)
  local line, taken, given = order_line(label), {}, 0
  local behind = first_in(line, math.min(left.followers, left.from_lines) + 1)
  for at, json in ipairs(call_for(behind, 'HMGET', key.records)) do
    local padded, record = behind[at], json and cjson.decode(json)
    local has_past = record and (record.failures + record.stalls > 0 or tonumber(record.dueAt or 0) > now)
    if has_past or left.followers == 0 or left.from_lines == 0 or left.bytes < 0 then
      break
    end
    taken[at], left.from_lines = padded, left.from_lines - 1
    local body = read_body(padded, record)
    if body then
      given = given + 1
      give({ unpad(padded), body }, label, true, false, padded, record)
    else
      lose(padded, record)
    end
  end
  unhold(line, taken)
  local out = {}
  for at = #entries - given + 1, #entries do
    append(out, entries[at][1], label)
  end
  call_for(out, 'HSET', key.out)
  redis.call('HSET', key.turns, label, (1 + given) .. ' ' .. (#taken == #behind and token or CLOSED))
end

-- Leases a tracked entry. With `has_permit`, it does not stand behind others of its rate.
local function lease(padded, record, has_permit)
  if left.slots == 0 and runs_alone(record) then
    left.heads = 0
    return redis.call('ZADD', key.waiting, 'NX', digits(now), padded)
  end
  local id, body = unpad(padded), read_body(padded, record)
  if not body then
    lose(padded, record)
    return end_turn(id)
  end
  local rate = rate_label(body)
  if rate and (is_throttled(rate) and not has_permit or permits_for(rate) == 0) then
    unqueue(padded)
    return throttle(padded, rate)
  end
  local label = gives_runs and label_out(id)
  give({ id, body }, label, false, rate, padded, record)
  if label and read_turn(redis.call('HGET', key.turns, label)) == 1 then
    give_followers(label)
  end
end

-- Does in bulk what `give` has left undone.
local function finish_giving()
  call_for(slot_holders, 'SADD', key.running)
  if to_acknowledge[1] then
    redis.call('XACK', stream, group, unpack(to_acknowledge))
  end
  if to_pend[1] then
    call_for(to_pend, 'ZREM', key.waiting)
    call_for(to_pend, 'ZREM', key.tracked)
    local claim = { 'XCLAIM', stream, group, name, 0 }
    for at, padded in ipairs(to_pend) do
      claim[5 + at] = unpad(padded)
    end
    append(claim, 'FORCE', 'JUSTID')
    redis.call(unpack(claim))
  end
end
