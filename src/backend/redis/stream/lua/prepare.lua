#!lua flags=allow-oom
-- @effect repeatable
-- @include time, stream/discard, stream/group, stream/members, stream/migration

-- Takes one step towards making a group ready: it migrates a batch of its entries, or discards one. With no `group` in
-- its options, it does so for the first of the stream's groups that needs it.
--
-- A migration shuts out the consumers that know only the old format. A member does that as it joins, which is how a
-- deploy takes over. An operator's call must not, and so waits until they have gone.
-- Reply: 0 if all was ready; 1 if it took a step; or the name of a group that such a consumer is still using
local groups = cjson.decode(ARGV[1]).group and { (Group.named(KEYS, ARGV)) } or Group.all(KEYS, server_time())
for _, group in ipairs(groups) do
  if Group.is_outdated(group) then
    if not group.member and Migration.has_old_member(group) then
      return group.name
    end
    Migration.step(group)
    if group.member then
      Members.touch(group, 0)
    end
    return 1
  elseif not Group.is_ready(group) then
    Discard.resume(group)
    return 1
  end
end
return 0
