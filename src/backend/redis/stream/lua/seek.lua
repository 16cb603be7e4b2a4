#!lua flags=allow-oom
-- @effect once
-- @include stream/add-times, stream/discard, stream/group, stream/ids, stream/leases, stream/members, stream/skips
-- @include stream/wakeup

-- Moves the group. Entries in consumers' hands stay there, with their keys' locks and their slots.
-- Options: after, the id after which it is to read, or '$'; or time, from which it is to
-- Reply: 0 if nothing was done, since that lies in the future
local group, options = Group.open(KEYS, ARGV)
-- The caller's clock may be a little ahead.
local MAX_AHEAD_MS = 5000

local from, index = Group.position(group), AddTimes.key(group.stream_stem)
local last = AddTimes.catch_up(group.stream, index)
local to = options.time and AddTimes.last_id_before(group.stream, index, options.time) or options.after
local is_past_end = to == '$' or Ids.pad(to) > Ids.pad(last)
if (options.time or to ~= '$' and is_past_end and Ids.time(to) or 0) > group.now + MAX_AHEAD_MS then
  return 0
end
-- A group that stood past the end would miss the next entries.
to = is_past_end and last or to

redis.call('XGROUP', 'SETID', group.stream, group.name, to)
if Ids.pad(to) < Ids.pad(from) then
  if not Members.rules(group).order then
    Leases.note_rewind(group, to)
  end
  Skips.forget_after(group, Ids.pad(to))
  Discard.begin(group, 'rewind', to)
else
  Skips.add_range(group, from, to)
  Discard.begin(group, 'skip', to)
end
Wakeup.send(group.stream_stem)
return 1
