#!lua flags=allow-oom
-- @effect once
-- @include stream/group, stream/keys, stream/members, stream/rates, stream/wakeup

-- Removes a group with its side keys, or those alone if the group has gone. The logs of rate limits go first, in batches.
-- Reply: the names of its live consumers, and then nothing was done; 1 if there was anything to remove; 1 if it
--        must be run again
local group = Group.open(KEYS, ARGV)
local BATCH = 1000
local names = Members.live_names(group)
if names[1] then
  return { names, 0, 0 }
end

local removed = Rates.drop_logs(group, '+inf', BATCH)
if removed == BATCH then
  return { names, 1, 1 }
end
removed = removed + (Group.info(group) and redis.call('XGROUP', 'DESTROY', group.stream, group.name) or 0)
removed = removed + redis.call('UNLINK', unpack(Keys.all_of_group(group.stem)))
if not redis.pcall('XINFO', 'GROUPS', group.stream)[1] then
  redis.call('DEL', Wakeup.key(group.stream_stem))
end
return { names, math.min(removed, 1), 0 }
