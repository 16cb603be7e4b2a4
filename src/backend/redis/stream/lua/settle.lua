#!lua flags=allow-oom
-- @effect repeatable
-- @include stream/bell, stream/group, stream/ids, stream/letters, stream/limits, stream/lines, stream/pending
-- @include time, stream/tracking, stream/turns

-- Applies each verdict whose lease is still held.
-- ARGV: the lowest id, the highest and their number; then for each entry its id, its lease token, the verdict and
--       the verdict's details. A failure's begin with its error as JSON, or '', and then are
--       for 'retry', and 'pause' which stops the group for as long: failures, retry times, the wait in ms, and
--       1 if it must run alone
--       for 'dead', and 'hold' which keeps its key's turn: failures, the error, the body or ''
-- Reply: for each entry, 1 if its verdict stands, 0 if not, and 2 if it must be sent again with its body; 1 if a held
--        entry now waits to be claimed
local DETAILS = { done = 0, dismiss = 0, back = 0, retry = 5, pause = 5, dead = 4, hold = 4 }
local REFUSED, APPLIED, NEEDS_BODY = 0, 1, 2
local is_pending = pending_here(ARGV[4], ARGV[5], ARGV[6])
local has_records = redis.call('EXISTS', key.records) == 1
local acknowledged, is_acknowledged, finished, is_news = {}, {}, {}, false

local function dismiss(padded)
  local line = redis.call('HGET', key.held, padded)
  if line then
    unhold(line, { padded })
  end
  untrack(padded, read_record(padded) or {})
  if not redis.call('ZSCORE', key.dead, padded) then
    end_turn(unpad(padded))
  end
end

local function settle(id, token, verdict, details, failures, text, last, alone)
  local padded = (has_records or verdict ~= 'done') and pad(id)
  local record = has_records and read_record(padded)
  local is_letter = verdict == 'dead' or verdict == 'hold'
  local holds_record = record and record.token == token
  if verdict ~= 'dismiss' and not holds_record and (is_acknowledged[id] or not is_pending(id)) then
    -- A repeat, after a lost reply, must still learn that it made a dead letter.
    local letter = is_letter and redis.call('HGET', key.letters, padded)
    return letter and cjson.decode(letter).token == token and APPLIED or REFUSED
  end
  local body = is_letter and (last ~= '' and last or stored_body(padded, record))
  if is_letter and not body then
    return NEEDS_BODY
  end
  if verdict == 'dismiss' or not holds_record then
    acknowledged[#acknowledged + 1], is_acknowledged[id] = id, true
  end

  if verdict == 'back' then
    requeue(padded, record or new_record(), key.waiting, URGENT)
    has_records, is_news = true, true
  elseif verdict == 'retry' or verdict == 'pause' then
    record = record or new_record()
    record.failures, record.retriedAt, record.stalled = tonumber(failures), text, nil
    record.alone, record.details = alone == '1' or nil, details ~= '' and details or record.details
    requeue(padded, record, key.waiting, now + last)
    has_records = true
  elseif verdict == 'dismiss' then
    dismiss(padded)
  elseif record then
    untrack(padded, record)
  end

  if verdict == 'done' then
    finished[#finished + 1] = id
  elseif verdict == 'pause' and now + last > math.max(resting_until(), now) then
    redis.call('SET', key.resting, digits(now + last))
  elseif is_letter then
    local label = label_out(id) or nil
    details = details ~= '' and details or nil
    bury(padded, { error = text, details = details, attempts = tonumber(failures), token = token, key = label }, body)
    if label then
      close_run(label, verdict == 'dead' and redis.call('HDEL', key.out, id) or 0)
    end
  end
  return APPLIED
end

local applied, at = {}, 7
while at <= #ARGV do
  local last = at + 2 + DETAILS[ARGV[at + 2]]
  applied[#applied + 1] = settle(unpack(ARGV, at, last))
  at = last + 1
end
if #acknowledged > 0 then
  redis.call('XACK', stream, group, unpack(acknowledged))
end
finish_turns(finished)
if is_news then
  ring(bell)
end
return { applied, turns.has_passed and 1 or 0 }
