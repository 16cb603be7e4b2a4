-- @include time, feed/shard

-- A write that takes a name which belongs in another shard goes in two steps (reservations.rs). The first records an
-- *intent* here. The second, once the name is reserved, commits only if it still has the intent. Whoever takes a
-- reservation away takes its intent first. A user's intents are their hash `tickets`.
--
-- Such a script has these options:
--
--   token     tells this attempt from all others
--   nameRoot  the root of the name's shard, if there are several and there is a name
--   owner     in the second step, whom the first one named
--   isTaken   in the second step, if the name could not be reserved
local Intents = {}

local LIFETIME_MS = 60000
local IS_QUESTION = { who = true, privacy = true, has_events = true }

-- Gives the reply that ends a step short of committing, or nil if the write may go on. `owner` is a user of this shard,
-- and `early` is any reply that the script has come to by itself.
function Intents.gate(ctx, options, owner, early)
  if options.owner and not (early and IS_QUESTION[early[1]]) then
    local had_intent = redis.call('HDEL', Shard.key(ctx, 'tickets', options.owner), options.token) == 1
    return early or options.isTaken and { 'taken' } or not had_intent and { 'again' } or nil
  elseif early or (options.nameRoot or ctx.root) == ctx.root then
    return early
  end
  local intents = Shard.key(ctx, 'tickets', owner)
  redis.call('HSET', intents, options.token, digits(Shard.now(ctx)))
  redis.call('PEXPIRE', intents, LIFETIME_MS)
  return { 'prepared', owner }
end

return Intents
