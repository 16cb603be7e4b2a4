-- Writes to hashes and sorted sets, kept until `flush`. A command costs a script far more than one more argument does,
-- so a batch of jobs is stored with a few commands for each key.
local Writes = {}

-- `unpack` fails near 8,000 values.
local MAX_ARGUMENTS = 4000

function Writes.new()
  return { hashes = {}, sorted_sets = {} }
end

-- A value of false deletes the field.
function Writes.field(writes, key, field, value)
  local fields = writes.hashes[key]
  if not fields then
    fields = {}
    writes.hashes[key] = fields
  end
  fields[field] = value
end

-- A score of false removes the member.
function Writes.member(writes, key, member, score)
  local members = writes.sorted_sets[key]
  if not members then
    members = {}
    writes.sorted_sets[key] = members
  end
  members[member] = score
end

local function send(command, key, arguments, count)
  for first = 1, count, MAX_ARGUMENTS do
    redis.call(command, key, unpack(arguments, first, math.min(first + MAX_ARGUMENTS - 1, count)))
  end
end

local function flush_keys(keys, adding, removing, name_place)
  local added, removed = {}, {}
  for key, values in pairs(keys) do
    local additions, removals = 0, 0
    for name, value in pairs(values) do
      if value then
        added[additions + name_place], added[additions + 3 - name_place] = name, value
        additions = additions + 2
      else
        removals = removals + 1
        removed[removals] = name
      end
    end
    send(removing, key, removed, removals)
    send(adding, key, added, additions)
  end
end

function Writes.flush(writes)
  flush_keys(writes.hashes, 'HSET', 'HDEL', 1)
  flush_keys(writes.sorted_sets, 'ZADD', 'ZREM', 2)
  writes.hashes, writes.sorted_sets = {}, {}
end

return Writes
