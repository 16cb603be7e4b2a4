#!lua
-- @effect repeatable

-- Appends an outbox's events to the stream, unless another relay has moved that outbox's mark since
-- they were taken. So neither a crash nor a relay that wakes after its lease appends one twice.
--
-- KEYS  the stream; the stem of its side keys, which is never a key itself
-- ARGV  the outbox, the mark that the events follow or '', the new mark, then for each event the
--       number of its names and values, and those
-- Reply: the mark as it is now
local marks, outbox = KEYS[2] .. 'relayed', ARGV[1]
local mark = redis.call('HGET', marks, outbox) or ''
if mark ~= ARGV[2] then
  return mark
end
local at = 4
while ARGV[at] do
  local last = at + ARGV[at]
  redis.call('XADD', KEYS[1], '*', unpack(ARGV, at + 1, last))
  at = last + 1
end
redis.call('HSET', marks, outbox, ARGV[3])
return ARGV[3]
