-- @include time, stream/add-times, stream/bodies, stream/entries

-- What an operator is told of an entry. Times are text, which keeps all their digits.
local Facts = {}

local REASONS = { blocked = 'order', throttled = 'rate_limit' }

-- A consumer marks an entry once its handler has run for a while. A mark counts only while that consumer holds it.
local function start_of(group, entry, consumer)
  local started_at, marker = string.match(redis.call('HGET', group.keys.started, entry.id) or '', '^(%d+) (.*)$')
  return marker == consumer and started_at or nil
end

-- `consumer` is the name under which the entry is pending, if it is. Nil for one that is unread, finished or gone.
function Facts.of(group, entry, consumer)
  local record, state = entry.record or {}, consumer and 'running' or Entries.listed_as(entry)
  if not state then
    return nil
  end
  local facts = { state = state, attempts = record.failures or 0, details = Entries.details(group, entry) }
  if state == 'running' then
    facts.consumer, facts.attempts = consumer or record.owner, facts.attempts + 1
    facts.startedAt = start_of(group, entry, facts.consumer)
  elseif state == 'retrying' then
    facts.dueAt = digits(math.max(record.dueAt or 0, group.now))
  elseif state == 'dead' then
    facts.failedAt, facts.error = digits(record.failedAt), record.error
  else
    facts.reason = REASONS[entry.state]
  end
  return facts
end

-- A row of a reply: { id, body or nil, facts as JSON }. The facts say when it was added, if its id does not.
function Facts.row(group, entry, facts, body)
  local added_at = facts.state ~= 'missing' and AddTimes.unless_in_id(AddTimes.key(group.stream_stem), entry.id)
  facts.addedAt = added_at and digits(added_at) or nil
  return { entry.id, body or Bodies.read(group, entry) or false, cjson.encode(facts) }
end

return Facts
