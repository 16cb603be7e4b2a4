#!lua
-- @effect once
-- @include replies, stream/add-times

-- Adds entries in order, and stops at the first that is refused or out of order.
-- KEYS: the stream; the stem of its side keys
-- ARGV: 1 if an entry that is out of order goes at the end; then for each entry its id or *, the number of its names and values, and those
-- Reply: how many were written; how many were duplicates; the refusal that stopped the rest, if one did
local stream, takes_late = KEYS[1], ARGV[1] == '1'

local function is_trimmed()
  local facts = by_name(redis.call('XINFO', 'STREAM', stream))
  -- One deleted from further up accounts for a missing entry, with no trim.
  local has_hole = redis.call('XREVRANGE', stream, facts['max-deleted-entry-id'], '-', 'COUNT', 1)[1]
  return facts['entries-added'] > facts['length'] + (has_hole and 1 or 0)
end

-- "Equal or smaller" alone proves nothing: the offset may have been refused before, and never stored.
local trimmed
local function is_duplicate(id)
  local nearest = redis.call('XREVRANGE', stream, id, '-', 'COUNT', 1)[1]
  if nearest then
    return nearest[1] == id
  end
  trimmed = trimmed or is_trimmed()
  return trimmed
end

local function is_too_low(reply)
  return type(reply) == 'table' and reply.err:find('equal or smaller', 1, true)
end

local function next_id()
  local top = by_name(redis.call('XINFO', 'STREAM', stream))['last-generated-id']
  return string.match(top, '^%d+') .. '-*'
end

local written, duplicates, refusal, at = 0, 0, false, 2
local first_id, last_id
while at <= #ARGV do
  local id, last = ARGV[at], at + 1 + ARGV[at + 1]
  local added = redis.pcall('XADD', stream, id, unpack(ARGV, at + 2, last))
  if is_too_low(added) and is_duplicate(id) then
    duplicates = duplicates + 1
  else
    if takes_late and is_too_low(added) then
      added = redis.pcall('XADD', stream, next_id(), unpack(ARGV, at + 2, last))
    end
    if type(added) ~= 'string' then
      refusal = not is_too_low(added) and added
      break
    end
    written, first_id, last_id = written + 1, first_id or added, added
  end
  at = last + 1
end

if first_id and ARGV[2] ~= '*' then
  AddTimes.mark(stream, AddTimes.key(KEYS[2]), first_id, last_id)
end
return { written, duplicates, refusal }
