#!lua flags=allow-oom
-- @effect repeatable
-- @include time, stream/ids, stream/limits, stream/members, stream/tracking, stream/turns

-- Forgets silent members, ended limits, and a batch of the silent names that own nothing. Then mends a sample of what
-- others have left undone: a program that knows no rules can finish an entry, and neither pass its turn nor free its slot.
-- ARGV: the silence, in ms
local silence = tonumber(ARGV[4])
redis.call('ZREMRANGEBYSCORE', key.members, '-inf', digits(now - silence))
drop_ended_limits()

local is_alive = {}
for _, other in ipairs(redis.call('ZRANGE', key.members, 0, -1)) do
  is_alive[string.match(other, '^%S+ (.*)$')] = true
end

local allowance = 500
for _, row in ipairs(redis.pcall('XINFO', 'CONSUMERS', stream, group)) do
  local other, pending, idle = row[2], row[4], row[6]
  if allowance > 0 and pending == 0 and idle >= silence and not is_alive[other] then
    redis.call('XGROUP', 'DELCONSUMER', stream, group, other)
    allowance = allowance - 1
  end
end

local SAMPLE = 1000
if redis.call('EXISTS', key.out, key.running, key.orders) == 0 then
  return
end
local _, letters_hold = live_order()
for _, id in ipairs(redis.call('HRANDFIELD', key.out, SAMPLE)) do
  local is_out = redis.pcall('XPENDING', stream, group, id, id, 1)[1]
    or redis.call('ZSCORE', key.tracked, pad(id))
    or letters_hold and redis.call('ZSCORE', key.dead, pad(id))
  if not is_out then
    end_turn(id)
  end
end
for _, padded in ipairs(redis.call('SRANDMEMBER', key.running, SAMPLE)) do
  if not redis.call('ZSCORE', key.leased, padded) then
    redis.call('SREM', key.running, padded)
  end
end
