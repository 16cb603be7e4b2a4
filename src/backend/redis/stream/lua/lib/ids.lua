-- Entry ids. Padded ones sort as text in the order in which they sort as ids.
local Ids = {}

Ids.HIGHEST = '18446744073709551615-18446744073709551615'

local ZEROS = '00000000000000000000'

function Ids.pad(id)
  local ms, sequence = string.match(id, '^(%d+)-(%d+)$')
  return string.sub(ZEROS, #ms + 1) .. ms .. '-' .. string.sub(ZEROS, #sequence + 1) .. sequence
end

function Ids.unpad(padded)
  local ms, sequence = string.match(padded, '^0*(%d+)-0*(%d+)$')
  return ms .. '-' .. sequence
end

-- An id begins with the time at which its entry was added.
function Ids.time(id)
  return tonumber(string.match(id, '^%d+'))
end

-- The ids of a list of entries.
function Ids.of(entries)
  local ids = {}
  for at = 1, #entries do
    ids[at] = entries[at].id
  end
  return ids
end

-- Rows of XRANGE. The server refuses a range that starts after the highest id.
function Ids.entries_after(stream, id, last, count)
  return id == Ids.HIGHEST and {} or redis.call('XRANGE', stream, '(' .. id, last, 'COUNT', count)
end

return Ids
