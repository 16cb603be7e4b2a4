#!lua flags=no-writes,allow-cross-slot-keys
-- @effect repeatable
-- @include feed/users, feed/reads/profiles, feed/reads/round

-- Reads these shards' part of some users, as `me` sees them.
--
-- Options  their `ids`, or with one shard the key of a `handle`. A shard's input has the ids of those who live in it
-- Reply: ok, then the part of each (lib/profiles.lua)
local ctx, options, early = Round.open(KEYS, ARGV)
if early then
  return early
elseif options.handle then
  local id = Users.find_handle(ctx, options.handle)
  return id and Profiles.append(ctx, { 'ok' }, id, ctx) or { 'ok' }
end
local reply, homes = { 'ok' }, {}
for _, shard in ipairs(ctx.shards) do
  for _, id in ipairs(shard.input) do
    homes[id] = shard
  end
end
for _, id in ipairs(options.ids) do
  Profiles.append(ctx, reply, id, homes[id])
end
return reply
