-- @include stream/bodies, stream/entries, stream/group, stream/ids

-- The part of a stream that a group has yet to finish.
local Backlog = {}

-- The bounds of one count.
local MAX_COUNTED, MAX_BYTES, MAX_PAGE = 5000, 8 * 1024 * 1024, 128

-- The padded id of the oldest entry that is unread, in a consumer's hands, held or retrying.
function Backlog.first(group)
  local first = Entries.first_unfinished(group)
  local pending = redis.call('XPENDING', group.stream, group.name, '-', '+', 1)[1]
  for _, id in pairs({ Group.first_unread(group), pending and pending[1] }) do
    first = (not first or Ids.pad(id) < first) and Ids.pad(id) or first
  end
  return first
end

-- Counts the entries above `after` and up to `last`, and no more than `most` if that is given. Gives their number; the id
-- at which it stopped, if it did not reach the end; and the share of one count's bounds that it has used.
function Backlog.count(stream, after, last, most)
  local entries, bytes, page_size = 0, 0, 1
  most = math.min(most or MAX_COUNTED, MAX_COUNTED)
  while true do
    local page = Ids.entries_after(stream, after, last, page_size)
    for _, entry in ipairs(page) do
      after, entries, bytes = entry[1], entries + 1, bytes + Bodies.size(entry[2])
    end
    local is_at_end = #page < page_size
    if is_at_end or entries == most or bytes > MAX_BYTES then
      return entries, not is_at_end and after or nil, math.max(entries / MAX_COUNTED, bytes / MAX_BYTES)
    end
    page_size = math.min(page_size * 2, MAX_PAGE, most - entries)
  end
end

return Backlog
