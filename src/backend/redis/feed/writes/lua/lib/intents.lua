-- @include time, feed/context

-- A write that depends on another shard records an intent here, does its step there, and commits here
-- only if it still has the intent. Whoever undoes that step takes the intent away first.
-- The stored format calls a user's hash of them `tickets`.
local INTENT_LIFETIME_MS = 60000

-- Gives the reply that ends a step short of committing, or nil if the write may go on.
--   whole    nothing is needed from another shard
--   prepare  record the intent
--   commit   go on if the intent is still there
--   abort    withdraw the intent
local function pass_gate(step, user, token, refusal)
  if step == 'whole' then
    return refusal
  end
  local intents = key('tickets', user)
  if step == 'prepare' then
    if refusal then
      return refusal
    end
    redis.call('HSET', intents, token, digits(server_time()))
    redis.call('PEXPIRE', intents, INTENT_LIFETIME_MS)
    return { 'prepared' }
  end
  local had_intent = redis.call('HDEL', intents, token) == 1
  if refusal then
    return refusal
  elseif step == 'abort' then
    return { 'taken' }
  elseif not had_intent then
    return { 'again' }
  end
end
