-- @include stream/bulk, stream/entries, stream/group, stream/ids, stream/key-locks, stream/lifecycle

-- A group that was moved back reads entries that it has not finished. None of those may be given a second time.
local Rereads = {}

-- Whether any entry after `position` is pending or has a record.
function Rereads.are_ahead(group, position)
  if Group.info(group).pending > 0 and Group.pending_after(group, position, 1)[1] then
    return true
  elseif redis.call('EXISTS', group.keys.records) == 0 then
    return false
  end
  local after = '(' .. Ids.pad(position)
  for _, listed in ipairs({ 'dead', unpack(Entries.UNFINISHED) }) do
    if Entries.ids(group, listed, after, '+', 1)[1] then
      return true
    end
  end
  return false
end

-- By id, the consumers under which the next entries are pending. The read will write over those names.
function Rereads.owners(group, count)
  local owners = {}
  for _, row in ipairs(Group.pending_after(group, Group.position(group), count)) do
    owners[row[1]] = row[2]
  end
  return owners
end

-- Deals with the rows that are unfinished, and has `sort_new` deal with the others.
--
-- An entry that is in a consumer's hands stays there, and runs again afterwards. One that waits goes back into its
-- key's queue, behind the earlier entries that have come again. A dead letter gives way to its new delivery, unless it
-- is stopping its key.
function Rereads.sort(group, rows, owners, sort_new)
  local ids, new, running, closed, waiting, superseded, staying = {}, {}, {}, {}, {}, {}, {}
  for at, row in ipairs(rows) do
    ids[at] = row[1]
  end
  local entries = Entries.load(group, ids)
  local labels = KeyLocks.held_by(group, entries)
  for at, entry in ipairs(entries) do
    if Entries.is_leased(entry) or owners[entry.id] and not entry.state then
      entry.record, entry.is_pending = entry.record or { owner = owners[entry.id] }, true
      entry.record.again, running[#running + 1], closed[#closed + 1] = true, entry, labels[at] or nil
    elseif not entry.state or entry.state == 'dead' and not labels[at] then
      new[#new + 1], superseded[#superseded + 1] = rows[at], entry.state and entry or nil
    elseif labels[at] and entry.state ~= 'dead' then
      entry.is_pending, waiting[#waiting + 1], closed[#closed + 1] = true, entry, labels[at]
    else
      Bulk.push(staying, { id = entry.id, is_pending = true })
    end
  end
  Entries.move(group, running, 'leased')
  Entries.move(group, superseded, 'finished')
  Entries.move(group, staying, 'finished')
  KeyLocks.close(group, closed)
  sort_new(new)
  Lifecycle.requeue(group, waiting)
end

return Rereads
