#!lua flags=allow-oom
-- @effect repeatable
-- @include time, stream/creation, stream/group, stream/members

-- Creates the group if it is missing, and records the member.
-- Options: start, where a new group starts; setsLimits, if the member's figures are to be the group's
-- Reply: 1 if the group was created; 1 if the member has a namesake; the time; 1 if the group is ordered
local group, options = Group.open(KEYS, ARGV)
local created = Creation.create(group, options.start)
if created.err and not string.find(created.err, '^BUSYGROUP') then
  return created
end
redis.call('XGROUP', 'CREATECONSUMER', group.stream, group.name, group.member.name)
Members.touch(group, 0)
Members.check_leader(group)
Members.set_limits(group, options.setsLimits)
return {
  created.err and 0 or 1,
  Members.has_namesake(group) and 1 or 0,
  digits(group.now),
  Members.rules(group).order and 1 or 0,
}
