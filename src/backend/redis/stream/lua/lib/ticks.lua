-- @include stream/entries, stream/group, stream/ids, stream/lifecycle

-- Keeps a schedule's ticks from piling up behind a paused or busy group: a new one replaces those that have not started.
local Ticks = {}

-- A tick that has waited less is about to start, in all likelihood.
local GRACE_MS = 500
local MAX_REMEMBERED = 100

-- Whether some group has yet to start the entry, and whether some group has started it and not finished. Also gives
-- the groups that hold it, each with its entry.
local function standing(groups, id)
  local is_awaited, is_in_use, held = false, false, {}
  for _, group in ipairs(groups) do
    local entry = Entries.load(group, { id })[1]
    local listed = Entries.listed_as(entry)
    if listed == 'held' and (entry.record.failures or 0) == 0 and not entry.record.stored then
      is_awaited, held[group] = true, entry
    elseif listed and listed ~= 'dead' or Group.pending_under(group, id) then
      is_in_use = true
    elseif Ids.pad(id) > Ids.pad(Group.position(group)) then
      is_awaited = true
    end
  end
  return is_awaited, is_in_use, held
end

-- Deletes those of a schedule's earlier entries that only wait. Gives the ids that may have to be deleted later.
function Ticks.replace(groups, ids, now)
  local kept = {}
  for _, group in ipairs(groups) do
    if not Group.is_ready(group) then
      return kept
    end
  end
  for at = math.max(#ids - MAX_REMEMBERED, 0) + 1, #ids do
    local id, is_awaited, is_in_use, held = ids[at], true, true, nil
    if now - Ids.time(id) >= GRACE_MS then
      is_awaited, is_in_use, held = standing(groups, id)
    end
    if is_awaited and is_in_use then
      kept[#kept + 1] = id
    elseif is_awaited then
      redis.call('XDEL', groups[1].stream, id)
      for group, entry in pairs(held) do
        Lifecycle.drop(group, { entry })
      end
    end
  end
  return kept
end

return Ticks
