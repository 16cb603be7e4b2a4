#!lua flags=allow-oom
-- @effect once
-- @include stream/group, stream/limits, stream/operating, stream/tracking

-- Removes a group with its side keys, or those alone if the group has gone. The logs of rate limits go first, in batches.
-- Reply: the names of its live consumers, and then nothing was done; 1 if there was anything to remove; 1 if it
--        must be run again
local KINDS = 'records tracked waiting suspects leased former members dead letters bodies paused resting '
  .. 'turns out held lines throttled running limits orders starts busy busy-since'
local names = live_names()
if names[1] then
  return { names, 0, 0 }
end

local BATCH = 1000
local removed = drop_logs('+inf', BATCH)
if removed == BATCH then
  return { names, 1, 1 }
end
removed = removed + (has_group() and redis.call('XGROUP', 'DESTROY', stream, group) or 0)
for kind in string.gmatch(KINDS, '%S+') do
  removed = removed + redis.call('UNLINK', key[kind])
end
if not redis.pcall('XINFO', 'GROUPS', stream)[1] then
  redis.call('DEL', bell)
end
return { names, math.min(removed, 1), 0 }
