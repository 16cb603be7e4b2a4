-- @include stream/discard, stream/entries, stream/group, stream/ids, stream/skips

-- Creating a group. Its keys outlive XGROUP DESTROY, so those of an earlier group of its name may still be there.
local Creation = {}

local function start_anew(group)
  local keys, position = group.keys, Group.position(group)
  redis.call('UNLINK', keys.key_locks, keys.key_holders, keys.slot_counts, keys.slot_holders)
  redis.call('UNLINK', keys.permit_counts, keys.permit_holders, keys.skipped_ids, keys.skipped_ranges)
  if redis.call('XRANGE', group.stream, '-', position, 'COUNT', 1)[1] then
    Skips.add_range(group, '0-0', position)
  end
  Discard.begin(group, 'recreate', position)
end

-- Another program may have made the group, or moved it.
local function take_over(group)
  local position = Group.position(group)
  if Skips.is_placed_by_others(group, group.info) then
    Skips.add_unknown(group, Ids.pad(position))
  end
  local first = Entries.first_unfinished(group)
  local entry = first and first > Ids.pad(position) and Entries.load_padded(group, { first })[1]
  if entry and not entry.record.stored then
    Discard.begin(group, 'rewind', position)
  end
end

-- Gives the reply of XGROUP CREATE.
function Creation.create(group, start)
  local reply = redis.pcall('XGROUP', 'CREATE', group.stream, group.name, start, 'MKSTREAM')
  if not reply.err then
    start_anew(group)
  elseif string.find(reply.err, '^BUSYGROUP') then
    take_over(group)
  end
  return reply
end

return Creation
