-- @include stream/group

-- Asking the pending list about many entries at once.
local Pending = {}

-- Gives a function that says whether an id is pending under the member's name, which none is if the group is gone.
-- `span` has the `first` and the `last` id that will be asked about, and their `count`. They are mostly neighbours,
-- so one page answers for all.
function Pending.check(group, span)
  local page_size, is_listed, is_whole = math.floor(span.count * 1.5) + 1, nil, nil
  return function(id)
    if not is_listed then
      local page = redis.pcall('XPENDING', group.stream, group.name, span.first, span.last, page_size, group.member.name)
      is_listed, is_whole = {}, #page < page_size
      for at = 1, #page do
        is_listed[page[at][1]] = true
      end
    end
    return is_listed[id] or not is_whole and Group.pending_under(group, id) == group.member.name
  end
end

return Pending
