#!lua flags=no-writes
-- @effect repeatable
-- @include stream/backlog, stream/bodies, stream/entries, stream/facts, stream/group, stream/ids

-- Lists a group's entries of one state, in the order of their ids. With an offset, it only passes over some of them.
-- Options: ListOptions
-- Reply: the rows that Facts.row makes; the id to go on after, or nil at the end; how many it has passed over
local group, options = Group.open(KEYS, ARGV)
local state, after, MAX_PAGE, MAX_PASSED = options.state, options.after, 16, 2000
if state ~= 'dead' or Entries.count(group, 'dead') == 0 then
  Group.require_existing(group)
end
if state == 'unread' and Ids.pad(after) < Ids.pad(Group.position(group)) then
  after = Group.position(group)
end

-- The next padded ids, and by those the consumers of the ones that are pending.
local function next_ids(count)
  local padded_ids, consumers = Entries.ids(group, state, '(' .. Ids.pad(after), '+', count), {}
  for _, row in ipairs(state == 'running' and Group.pending_after(group, after, count) or {}) do
    local padded = Ids.pad(row[1])
    padded_ids[#padded_ids + 1], consumers[padded] = padded, row[2]
  end
  table.sort(padded_ids)
  return { unpack(padded_ids, 1, math.min(count, #padded_ids)) }, consumers
end

-- Gives the id of the last that it passed, if there were enough, and their number.
local function pass_over(count)
  if state == 'unread' then
    local passed, last = Backlog.count(group.stream, after, '+', count)
    return last, passed
  elseif state == 'running' then
    count = math.min(count, MAX_PASSED)
    return next_ids(count)[count], count
  end
  local rank = redis.call('ZLEXCOUNT', group.keys[state], '-', '[' .. Ids.pad(after)) + count - 1
  return redis.call('ZRANGE', group.keys[state], rank, rank)[1], count
end

if options.offset > 0 then
  local last, passed = pass_over(options.offset)
  return { {}, last and Ids.unpad(last) or false, passed }
end

local rows, bytes = {}, options.bytes

-- True while there is room for more.
local function add(entry, facts, body)
  rows[#rows + 1], after = Facts.row(group, entry, facts, body), entry.id
  bytes = bytes - Bodies.size(rows[#rows][2] or '')
  return #rows < options.limit and bytes >= 0
end

if state == 'unread' then
  repeat
    local page = Ids.entries_after(group.stream, after, '+', math.min(#rows + 1, MAX_PAGE))
    for _, row in ipairs(page) do
      if not add({ id = row[1] }, { state = state, attempts = 0 }, row[2]) then
        return { rows, after, 0 }
      end
    end
  until not page[1]
else
  local padded_ids, consumers = next_ids(options.limit)
  for _, entry in ipairs(Entries.load_padded(group, padded_ids)) do
    if not add(entry, Facts.of(group, entry, consumers[entry.padded])) then
      return { rows, after, 0 }
    end
  end
end
return { rows, false, 0 }
