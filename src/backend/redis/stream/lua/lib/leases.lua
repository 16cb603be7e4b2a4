-- @include stream/entries, stream/group, stream/ids, stream/lifecycle

-- Which deliveries a member still holds. It holds one that is pending under its name, or leased under its token.
local Leases = {}

-- A reclaim takes this many pending entries, and this many leased ones.
Leases.MAX_RECLAIMED = 500

-- An entry that was pending when it was given its record has no token, so its owner's name must do.
function Leases.is_leased_under(group, entry, token)
  local record = Entries.is_leased(entry) and entry.record
  return record and (record.token == token or not record.token and record.owner == group.member.name)
end

-- A seek back has plain consumers read again what they are still running. The two deliveries then share one place in
-- the pending list, and the first to end takes it. The other must still be able to fail, so the seek notes their ids.
function Leases.note_rewind(group, target)
  local first = Group.pending_after(group, target, 1)[1]
  if first then
    local last = redis.call('XPENDING', group.stream, group.name)[3]
    redis.call('HSET', group.keys.rules, 'read twice', Ids.pad(first[1]) .. ' ' .. Ids.pad(last))
  end
end

function Leases.was_read_twice(group, entry)
  local first, last = string.match(not entry.state and redis.call('HGET', group.keys.rules, 'read twice') or '', '^(%S+) (%S+)$')
  local padded = first and Ids.pad(entry.id)
  return first and first <= padded and padded <= last and not Group.pending_under(group, entry.id)
end

-- Reclaims the entries of some rows of XPENDING.
function Leases.reclaim_pending(group, rows, is_stall)
  local ids = {}
  for at, row in ipairs(rows) do
    ids[at] = row[1]
  end
  local entries = Entries.load(group, ids)
  for _, entry in ipairs(entries) do
    entry.is_pending = true
  end
  Lifecycle.reclaim(group, entries, is_stall)
end

return Leases
