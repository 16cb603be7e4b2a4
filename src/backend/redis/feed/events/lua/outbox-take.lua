#!lua flags=allow-oom
-- @effect repeatable
-- @include feed/shard

-- Drops what has been relayed from this shard's outbox, and takes the next events under a lease.
-- The lease ends when the outbox is found empty, so its holder also relays what others add meanwhile.
--
-- ARGV  the stream's name, the relay's token, the last outbox id known to be relayed or '', count, lease in ms
-- Reply: the entries, or none if another relay has the lease
local name, token, mark, count, lease_ms = unpack(ARGV)
local ctx = Shard.open(KEYS)
local outbox, lease = Shard.key(ctx, 'outbox', name), Shard.key(ctx, 'relay', name)
if (redis.call('GET', lease) or token) ~= token then
  return {}
end
if mark ~= '' and redis.call('XRANGE', outbox, mark, mark)[1] then
  redis.call('XTRIM', outbox, 'MINID', mark)
  redis.call('XDEL', outbox, mark)
end
local entries = redis.call('XRANGE', outbox, '-', '+', 'COUNT', count)
if entries[1] then
  redis.call('SET', lease, token, 'PX', lease_ms)
else
  redis.call('DEL', lease)
end
return entries
