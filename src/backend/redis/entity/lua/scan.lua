#!lua flags=allow-oom
-- @effect repeatable
-- @include entity/schema

-- Reads the first entries of a range of the index, with their entities.
--
-- ARGV  the tags that must be built, start, end, descending (1 or 0), skip, limit, with data (1 or 0)
-- Reply: ok, 1 if nothing follows, then each entry and its data or nil | unbuilt | again
local tags, from, to, descending, skip, limit, with_data = unpack(ARGV)
local reply = hindrance(tags)
if reply then
  return reply
end

-- By rank, since LIMIT would step over each skipped entry.
local size = redis.call('ZLEXCOUNT', index, '[' .. from, '(' .. to) - skip
if size <= 0 then
  return { 'ok', 1 }
end
local taken, entries = math.min(size, tonumber(limit)), nil
if descending == '1' then
  local first = redis.call('ZLEXCOUNT', index, '[' .. to, '+') + skip
  entries = redis.call('ZRANGE', index, first, first + taken - 1, 'REV')
else
  local first = redis.call('ZLEXCOUNT', index, '-', '(' .. from) + skip
  entries = redis.call('ZRANGE', index, first, first + taken - 1)
end

reply = { 'ok', 0 }
local bytes = 0
for position, entry in ipairs(entries) do
  local id = string.sub(entry, string.find(entry, '\0', 1, true) + 1)
  local data = with_data == '1' and redis.call('GET', data_key(id))
  reply[#reply + 1] = entry
  reply[#reply + 1] = data
  reply[2] = position == size and 1 or 0
  bytes = bytes + (data and #data or 0)
  if bytes >= STEP_BYTES then
    break
  end
end
return reply
