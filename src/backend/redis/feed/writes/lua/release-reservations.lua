#!lua flags=allow-oom
-- @effect repeatable
-- @include feed/context

-- Frees names that are still under the given reservations, in the names' shard.
--
-- ARGV  'handle' or 'claim' (post ids), then name and reservation of each
-- Reply: ok
for i = 2, #ARGV, 2 do
  local name = key(ARGV[1], ARGV[i])
  if redis.call('GET', name) == ARGV[i + 1] then
    redis.call('DEL', name)
  end
end
return { 'ok' }
