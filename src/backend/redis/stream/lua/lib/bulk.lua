-- One command for many entries costs a fraction of a command for each, so arguments are collected in lists.
local Bulk = {}

-- Sends a command for a list of arguments, unless that is empty.
function Bulk.call(command, key, list)
  return list[1] and redis.call(command, key, unpack(list)) or {}
end

-- Appends one value, or two.
function Bulk.push(list, first, second)
  local length = #list
  list[length + 1], list[length + 2] = first, second
end

return Bulk
