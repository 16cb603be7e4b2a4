#!lua flags=allow-oom
-- @effect repeatable
-- @include time, stream/bulk, stream/group

-- Records which of a consumer's entries have a handler running. The server cannot tell those from the ones prefetched.
-- The marks expire once no consumer of the group has any.
-- Options: Marks
-- Reply: 1 if the earlier marks were still there
local group, options = Group.named(KEYS, ARGV)
local LIFETIME_MS = 10000
local key, full, marks = group.keys.started, 'full ' .. options.consumer, {}
local were_kept = redis.call('EXISTS', key)

for _, running in ipairs(options.running) do
  Bulk.push(marks, running[1], digits(group.now - running[2]) .. ' ' .. options.consumer)
end
if options.isFull then
  Bulk.push(marks, full, '1')
end
Bulk.push(options.ended, full)
Bulk.call('HDEL', key, options.ended)
Bulk.call('HSET', key, marks)
redis.call('PEXPIRE', key, LIFETIME_MS)
return were_kept
