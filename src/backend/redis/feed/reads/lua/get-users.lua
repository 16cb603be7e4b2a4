#!lua flags=no-writes
-- @effect repeatable
-- @include feed/shard, feed/users

-- Reads users of this shard.
--
-- ARGV  their ids
-- Reply: ok, then each user who exists (lib/users.lua)
local ctx = Shard.open(KEYS)
local reply = { 'ok' }
for _, id in ipairs(ARGV) do
  Users.append(ctx, reply, id)
end
return reply
