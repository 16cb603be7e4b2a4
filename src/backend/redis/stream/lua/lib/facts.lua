-- @include time, stream/add-times, stream/group, stream/ids, stream/tracking

-- Where one entry stands in a group. Each state is told by a key of its own, and an entry is in one at most.

-- A consumer marks an entry once its handler has run for a while. A mark counts only while that consumer holds it.
local function start_of(padded, consumer)
  local started_at, marker = string.match(redis.call('HGET', key['busy-since'], padded) or '', '^(%d+) (.*)$')
  return marker == consumer and started_at or nil
end

local function letter_facts(padded)
  local json = redis.call('HGET', key.letters, padded)
  local letter = json and cjson.decode(json)
  return letter
    and {
      state = 'dead',
      attempts = letter.attempts,
      failedAt = letter.failedAt,
      error = letter.error,
      details = letter.details,
    }
end

-- Nil for an entry that the group does not hold in any way: one that is unread, finished or gone.
local function facts_of(padded)
  local record = read_record(padded)
  local facts = { attempts = record and record.failures or 0, details = record and record.details or nil }
  local pending = redis.pcall('XPENDING', stream, group, unpad(padded), unpad(padded), 1)[1]
  local line = redis.call('HGET', key.held, padded)
  local due = redis.call('ZSCORE', key.waiting, padded) or redis.call('ZSCORE', key.suspects, padded)
  if pending or record and record.token then
    facts.state, facts.consumer = 'running', pending and pending[2] or record.owner
    facts.startedAt, facts.attempts = start_of(padded, facts.consumer), facts.attempts + 1
  elseif line then
    facts.state, facts.reason = 'held', string.find(line, '^order') and 'order' or 'rate_limit'
  elseif due and record then
    facts.state, facts.dueAt = 'retrying', digits(math.max(tonumber(due), now))
  elseif due then
    -- It has its key's turn, and has never run.
    facts.state = 'held'
  else
    return letter_facts(padded) or nil
  end
  return facts
end

-- Facts as JSON, with the time at which the entry was added if its id does not tell that.
local function encode_facts(padded, facts)
  local added_at = facts.state ~= 'missing' and add_times.unless_in_id(add_times.key(stream_stem), unpad(padded))
  facts.addedAt = added_at and digits(added_at) or nil
  return cjson.encode(facts)
end

-- An entry's fields, or its stored body. False if it has neither any more.
local function body_of(padded)
  local stored = redis.call('HGET', key.bodies, padded)
  local entry = not stored and redis.call('XRANGE', stream, unpad(padded), unpad(padded))[1]
  return stored or entry and entry[2] or false
end
