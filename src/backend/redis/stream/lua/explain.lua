#!lua flags=no-writes
-- @effect repeatable
-- @include stream/bodies, stream/entries, stream/facts, stream/group, stream/ids, stream/key-locks, stream/members
-- @include stream/rates, stream/skips, stream/slots

-- Says what state an entry is in, and what keeps it from starting.
-- Options: id
-- Reply: the row that Facts.row makes; the label of its key, if another entry may hold that key's lock, or nil
local group, options = Group.open(KEYS, ARGV)
local entry = Entries.load(group, { options.id })[1]
local facts, body = Facts.of(group, entry, Group.pending_under(group, entry.id)), Bodies.read(group, entry)
local names, is_alive = Members.live_names(group), {}
for _, name in ipairs(names) do
  is_alive[name] = true
end

local function is_full(consumer)
  return redis.call('HEXISTS', group.keys.started, 'full ' .. consumer) == 1
end

-- What stops an entry that waits for nothing of its own.
local function group_obstacle()
  local concurrency, rate = Members.group_limits(group)
  if #names == 0 then
    return 'no_consumer'
  elseif rate and Rates.wait(group, rate, '') > 0 then
    return 'rate_limit'
  elseif concurrency and Slots.in_use(group) >= concurrency then
    return 'concurrency'
  end
  for _, consumer in ipairs(names) do
    if not is_full(consumer) then
      return nil
    end
  end
  return 'concurrency'
end

local function unrecorded_state()
  local padded, position = Ids.pad(entry.id), Ids.pad(Group.position(group))
  if not body then
    return 'missing'
  elseif padded > position then
    return 'unread'
  end
  local state = Skips.state_of(group, padded)
  return state == 'done' and Skips.is_placed_by_others(group, group.info) and 'unknown' or state
end

facts = facts or { state = unrecorded_state() }
local label = entry.state == 'blocked' and entry.record.key
if facts.state == 'running' and not is_alive[facts.consumer] then
  facts.reason = 'no_consumer'
elseif facts.state == 'running' and not facts.startedAt then
  -- Its consumer has it, and may not have started it.
  label = KeyLocks.held_by(group, { entry })[1]
  if is_full(facts.consumer) then
    facts.reason, facts.attempts = 'concurrency', facts.attempts - 1
  end
elseif not facts.reason and (facts.state == 'unread' or facts.state == 'held' or facts.state == 'retrying') then
  local is_due = tonumber(facts.dueAt or group.now) <= group.now
  facts.reason = Group.pause(group) and 'paused' or is_due and group_obstacle() or nil
end
return { Facts.row(group, entry, facts, body), label or false }
