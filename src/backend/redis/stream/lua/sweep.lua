#!lua flags=allow-oom
-- @effect repeatable
-- @include stream/entries, stream/group, stream/key-locks, stream/members, stream/rates, stream/slots, stream/wakeup

-- Forgets silent members, ended limits, and a batch of the silent names that own nothing. Then mends a sample of what
-- others have left undone: a program that knows no rules can finish an entry, and release nothing that it held.
-- Options: silence, in ms
local group, options = Group.open(KEYS, ARGV)
local MAX_NAMES, MAX_LOGS, SAMPLE = 500, 1000, 1000
Members.forget_silent(group, options.silence)
Rates.drop_logs(group, group.now, MAX_LOGS)
Group.forget_ended_pause(group)

local is_member, allowance = {}, MAX_NAMES
for _, name in ipairs(Members.names(group)) do
  is_member[name] = true
end
for _, row in ipairs(redis.pcall('XINFO', 'CONSUMERS', group.stream, group.name)) do
  local name, pending, idle = row[2], row[4], row[6]
  if allowance > 0 and pending == 0 and idle >= options.silence and not is_member[name] then
    redis.call('XGROUP', 'DELCONSUMER', group.stream, group.name, name)
    allowance = allowance - 1
  end
end

-- Of some of a hash's holders, those that are not pending and have no record which gives them a right to be there.
local function stale_in(holders, has_right)
  local stale, ids = {}, {}
  for _, entry in ipairs(Entries.load(group, redis.call('HRANDFIELD', holders, SAMPLE))) do
    if not has_right(entry) and not Group.pending_under(group, entry.id) then
      stale[#stale + 1], ids[#ids + 1] = entry, entry.id
    end
  end
  return stale, ids
end

local keys = group.keys
if redis.call('EXISTS', keys.key_holders, keys.slot_holders, keys.permit_holders) == 0 then
  return
end
local letters_hold = Members.rules(group).holds
local unlocked = stale_in(keys.key_holders, function(entry)
  return entry.state and entry.state ~= 'blocked' and (entry.state ~= 'dead' or letters_hold)
end)
KeyLocks.release(group, unlocked, KeyLocks.held_by(group, unlocked), false)
Slots.release(group, (select(2, stale_in(keys.slot_holders, Entries.is_leased))))
Rates.count_starts(group, (select(2, stale_in(keys.permit_holders, Entries.is_leased))))
if group.has_freed then
  Wakeup.send(group.stream_stem)
end
