#!lua flags=allow-oom
-- @effect repeatable
-- @include feed/work, feed/call, feed/events, feed/writes/copies

-- Applies another shard's changes here (lib/copies.lua), but for those that this one has had.
--
-- ARGV   the other shard's number, the changes as JSON
-- Reply  ok | again
local ctx = Call.open(KEYS, ARGV)
local copied, source = ctx.root .. 'copied', ARGV[2]
local last, changes, users = tonumber(redis.call('HGET', copied, source)) or 0, {}, {}
for _, change in ipairs(cjson.decode(ARGV[3])) do
  if tonumber(change.stamp) > last then
    changes[#changes + 1] = change
    for user in pairs(change.lives) do
      users[#users + 1] = user
    end
  end
end
local early = Events.open(ctx, KEYS, ARGV) or Call.begin(ctx, users)
if early then
  return early
end

Call.admit(ctx)
for _, change in ipairs(changes) do
  if Work.is_spent(ctx) then
    return { 'again' }
  end
  local stands = true
  for user, generation in pairs(change.lives) do
    stands = stands and Call.generation_of(ctx, user) == generation
  end
  if stands then
    Copies.apply(ctx, change)
  end
  redis.call('HSET', copied, source, change.stamp)
end
return { 'ok' }
