#!lua flags=no-writes,allow-cross-slot-keys
-- @effect repeatable
-- @include feed/users, feed/reads/round

-- Reads the users whom another script could only name. A shard's input has their ids.
--
-- Reply: ok, then those who exist
local ctx, _, early = Round.open(KEYS, ARGV)
local reply = { 'ok' }
for _, shard in ipairs(early and {} or ctx.shards) do
  for _, id in ipairs(shard.input) do
    Users.append(shard, reply, id)
  end
end
return early or reply
