-- @include stream/bodies, stream/bulk, stream/entries, stream/ids, stream/lifecycle, stream/skips

-- Drops the records that count for nothing once a group has been moved, or made anew. There may be millions, so it
-- works in steps, and keeps its place in a key. While that exists the group is not ready, and nothing else touches it.
--
-- It goes from the highest id down, so that a key's queue is empty before its lock is released.
local Discard = {}

local BATCH = 500

-- For each cause: the states to go through, and whether to drop an entry. None drops one whose body is stored, since that
-- was replayed and may have no other copy.
local CAUSES = {
  -- What lies after the new position will be read again.
  rewind = { states = { 'held', 'retrying' }, is_above = true },
  -- What is held before the new position is backlog that was only read ahead, so it is skipped with the rest.
  skip = { states = { 'held' }, is_below = true },
  -- These were an earlier group's, of the same name.
  recreate = { states = { 'held', 'retrying', 'running' } },
}

local function discard(group, cause, entries)
  local dropped, due = {}, {}
  for _, entry in ipairs(entries) do
    local record = entry.record
    if cause == 'recreate' and (record.stored or not Bodies.read(group, entry)) then
      -- A claim will run it, or report that it is lost.
      record.dueAt, record.key, due[#due + 1] = group.now, nil, entry
    elseif not record.stored and not (cause == 'skip' and ((record.failures or 0) > 0 or record.stalls or record.dueAt)) then
      Bulk.push(dropped, entry)
    end
  end
  Entries.move(group, due, 'retrying')
  if cause == 'skip' then
    Skips.add(group, dropped)
  end
  Lifecycle.drop(group, dropped)
end

local function step(group, plan)
  local cause, room = CAUSES[plan.cause], BATCH
  while cause.states[plan.stage] do
    local high = plan.before and '(' .. plan.before or cause.is_below and '[' .. plan.position or '+'
    local low = cause.is_above and '(' .. plan.position or '-'
    local padded_ids = redis.call('ZRANGE', group.keys[cause.states[plan.stage]], high, low, 'BYLEX', 'REV', 'LIMIT', 0, room)
    discard(group, plan.cause, Entries.load_padded(group, padded_ids))
    if #padded_ids == room then
      plan.before = padded_ids[room]
      return redis.call('SET', group.keys.discarding, cjson.encode(plan))
    end
    plan.stage, plan.before, room = plan.stage + 1, nil, room - #padded_ids
  end
  redis.call('DEL', group.keys.discarding)
end

-- Takes the first step, which is often the only one.
function Discard.begin(group, cause, position)
  step(group, { cause = cause, position = Ids.pad(position), stage = 1 })
end

function Discard.resume(group)
  step(group, cjson.decode(redis.call('GET', group.keys.discarding)))
end

return Discard
