#!lua flags=allow-oom
-- @effect repeatable
-- @include feed/context, feed/call, feed/events, feed/writes/copied

-- Applies another shard's relationships here (lib/relationships.lua), but for those that this one has had.
--
-- ARGV  the call (lib/call.lua), the other shard's number, the relationships as JSON
-- Reply: ok | again
local has_events = Events.open(ctx, KEYS, ARGV)
if has_events then
  return has_events
end
local copied, source = root .. 'copied', ARGV[2]
local last = tonumber(redis.call('HGET', copied, source)) or 0
local relationships, users = {}, {}
for _, relationship in ipairs(cjson.decode(ARGV[3])) do
  relationships[#relationships + 1] = tonumber(relationship.stamp) > last and relationship or nil
  for user in pairs(relationship.lives) do
    users[#users + 1] = user
  end
end
local early = Call.begin(Call.read(ctx, ARGV[1]), users)
if early then
  return early
end

Call.admit(ctx)
for _, relationship in ipairs(relationships) do
  if is_spent() then
    return { 'again' }
  end
  local stands = true
  for user, generation in pairs(relationship.lives) do
    stands = stands and Call.generation_of(ctx, user) == generation
  end
  if stands then
    APPLY_STANCE[relationship.kind](relationship.user, relationship.subject, relationship.value)
  end
  redis.call('HSET', copied, source, relationship.stamp)
end
return { 'ok' }
