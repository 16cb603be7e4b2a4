-- Writes to hashes and sorted sets, kept until `flush`. A command costs a script far more than one more argument does,
-- so a write joins the last call on its key if that is of the same command. Each key's writes keep their order.
local Writes = {}

-- `unpack` fails near 8,000 values.
local MAX_ARGUMENTS = 4000

function Writes.new()
  return { calls = {}, latest = {} }
end

-- The words of a call, to which a write adds its own.
local function call_for(writes, command, key)
  local call = writes.latest[key]
  if not call or call[1] ~= command or call[MAX_ARGUMENTS] then
    call = { command, key }
    writes.latest[key], writes.calls[#writes.calls + 1] = call, call
  end
  return call
end

-- A value of false deletes the field.
function Writes.field(writes, key, field, value)
  local call = call_for(writes, value and 'HSET' or 'HDEL', key)
  local last = #call
  call[last + 1] = field
  if value then
    call[last + 2] = value
  end
end

-- Sets a batch of fields, each to the value in its place.
function Writes.fields(writes, key, fields, values)
  local call = call_for(writes, 'HSET', key)
  local last = #call
  for at = 1, #fields do
    call[last + 1] = fields[at]
    call[last + 2] = values[at]
    last = last + 2
  end
end

-- Gives a batch of members one score. A score of false removes them.
function Writes.members(writes, key, members, score)
  local call = call_for(writes, score and 'ZADD' or 'ZREM', key)
  local last = #call
  for at = 1, #members do
    if score then
      last = last + 1
      call[last] = score
    end
    last = last + 1
    call[last] = members[at]
  end
end

function Writes.member(writes, key, member, score)
  Writes.members(writes, key, { member }, score)
end

function Writes.flush(writes)
  for _, call in ipairs(writes.calls) do
    redis.call(unpack(call))
  end
  writes.calls, writes.latest = {}, {}
end

return Writes
