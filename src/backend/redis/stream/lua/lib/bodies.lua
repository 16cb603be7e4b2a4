-- An entry's body is either its fields as the stream has them, or a string that a group has stored: names and values
-- in turn, each after its length as a little-endian 32-bit word.
local Bodies = {}

-- Nil if it is gone.
function Bodies.read(group, entry)
  if entry.record and entry.record.stored then
    return redis.call('HGET', group.keys.bodies, entry.padded) or nil
  end
  local found = redis.call('XRANGE', group.stream, entry.id, entry.id)[1]
  return found and found[2]
end

function Bodies.size(body)
  if type(body) == 'string' then
    return #body
  end
  local size = 0
  for at = 1, #body do
    size = size + #body[at]
  end
  return size
end

function Bodies.pack(fields)
  local parts, floor = {}, math.floor
  for at, part in ipairs(fields) do
    local size = #part
    parts[2 * at - 1] = string.char(size % 256, floor(size / 2 ^ 8) % 256, floor(size / 2 ^ 16) % 256, floor(size / 2 ^ 24))
    parts[2 * at] = part
  end
  return table.concat(parts)
end

-- Puts the parts of a stored body in `parts`, which may be a list that is used again, and gives their number.
function Bodies.unpack(body, parts)
  local byte, sub, count, at, size = string.byte, string.sub, 0, 1, #body
  while at <= size do
    local a, b, c, d = byte(body, at, at + 3)
    local last = at + 3 + a + 256 * (b + 256 * (c + 256 * d))
    count = count + 1
    parts[count], at = sub(body, at + 4, last), last + 1
  end
  return count
end

return Bodies
