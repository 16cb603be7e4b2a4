-- @include stream/bulk

-- Counts what entries hold of something limited, such as a handler's slot or a permit to start. It takes two hashes:
-- `holders` has a value for each id, and `counts` has the number of ids under each label. A label is a value's first word.
-- Since each share is tied to an id, releasing it twice does no harm.
local Holders = {}

-- `values` may have gaps.
local function count(counts, values, length, sign)
  local by_value, distinct = {}, {}
  for at = 1, length do
    local value = values[at]
    if value then
      distinct[#distinct + 1] = not by_value[value] and value or nil
      by_value[value] = (by_value[value] or 0) + sign
    end
  end
  local labels, changes = {}, {}
  for _, value in ipairs(distinct) do
    local label = string.match(value, '^%S*')
    labels[#labels + 1] = not changes[label] and label or nil
    changes[label] = (changes[label] or 0) + by_value[value]
  end
  local kept, ended = {}, {}
  for at, before in ipairs(Bulk.call('HMGET', counts, labels)) do
    local after = (tonumber(before) or 0) + changes[labels[at]]
    if after > 0 then
      Bulk.push(kept, labels[at], string.format('%d', after))
    else
      ended[#ended + 1] = labels[at]
    end
  end
  Bulk.call('HSET', counts, kept)
  Bulk.call('HDEL', counts, ended)
end

-- Gives the value that each id had, or false. The list is empty if nothing is held at all.
function Holders.release(holders, counts, ids)
  if not ids[1] or redis.call('EXISTS', holders) == 0 then
    return {}
  end
  local values = Bulk.call('HMGET', holders, ids)
  Bulk.call('HDEL', holders, ids)
  count(counts, values, #ids, -1)
  return values
end

function Holders.add(holders, counts, ids, values)
  local fields = {}
  for at = 1, #ids do
    fields[2 * at - 1], fields[2 * at] = ids[at], values[at]
  end
  -- An id that another program has acknowledged may still be here when a seek brings it back.
  count(counts, Bulk.call('HMGET', holders, ids), #ids, -1)
  Bulk.call('HSET', holders, fields)
  count(counts, values, #ids, 1)
end

return Holders
