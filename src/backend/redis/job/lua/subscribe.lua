#!lua flags=allow-oom
-- @effect repeatable
-- @include job/queue, job/status, job/workers, time

-- Keeps the stream of events, which exists only while some process follows it and holds only the last few seconds.
-- A follower has missed nothing if the entry at which it stood at its last call is still there.
-- ARGV: that entry's id, or ''
-- Reply: nil if it is there, and otherwise the last entry's id; the ms until maintenance is due, if no worker will do it
local queue = Queue.open(KEYS)
local events = queue.keys.events
local KEPT_FOR, MARK_EVERY = 10000, 2000

local is_intact = ARGV[1] ~= '' and redis.call('XRANGE', events, ARGV[1], ARGV[1])[1]
local last = redis.call('XREVRANGE', events, '+', '-', 'COUNT', 1)[1]
last = last and last[1]
if not last or tonumber(string.match(last, '^%d+')) < queue.now - MARK_EVERY then
  last = redis.call('XADD', events, '*', '', '')
end
redis.call('XTRIM', events, 'MINID', digits(queue.now - KEPT_FOR))
redis.call('PEXPIRE', events, KEPT_FOR)
return { not is_intact and last, not Workers.alive(queue)[1] and Status.maintenance_wait(queue) or false }
