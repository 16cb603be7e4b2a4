#!lua flags=allow-oom
-- @effect repeatable
-- @include feed/shard

-- Frees names that are still under the given reservations, in the names' shard.
--
-- ARGV   for each: 'handle' or 'claim' (a post id), name, reservation
-- Reply  ok
local ctx = Shard.open(KEYS)
for at = 1, #ARGV, 3 do
  local name = Shard.key(ctx, ARGV[at], ARGV[at + 1])
  if redis.call('GET', name) == ARGV[at + 2] then
    redis.call('DEL', name)
  end
end
return { 'ok' }
