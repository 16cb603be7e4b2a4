#!lua flags=allow-oom
-- @effect repeatable
-- @include time, stream/group, stream/keys, stream/members, stream/status, stream/timers

-- Says what the group has yet to start, and could.
-- Reply: 1 if it has unread entries that it may take; ms until something can be claimed, or nil; the same for timers
local group = Group.open(KEYS, ARGV)
local status = Status.of(group, Members.rules(group))
status.has_unread = Group.first_unread(group)
local wait = status.has_quarantined and 0 or status.wait
return { Status.may_read(status) and 1 or 0, wait and digits(wait) or false, Timers.wait(Keys.of_stream(KEYS[2]), group.now) }
