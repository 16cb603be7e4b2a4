#!lua flags=no-writes
-- @effect repeatable
-- @include feed/context, feed/users

-- Reads users of this shard.
--
-- ARGV  their ids
-- Reply: ok, then each user who exists (lib/users.lua)
local reply = { 'ok' }
for _, id in ipairs(ARGV) do
  Users.append(ctx, reply, id)
end
return reply
