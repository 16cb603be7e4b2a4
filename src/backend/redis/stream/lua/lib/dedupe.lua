-- @include time, stream/keys

-- What a stream remembers for a while, so that nothing is added twice: the result of each key's first add, and the
-- receipts of calls that may be sent again.
--
-- None of it has a TTL, since a `volatile-*` policy may evict whatever has one. A hash holds the results and a sorted
-- set their expiry times. An expired result counts as absent at once, and is deleted later, in bounded steps: by the
-- stream's adds, faster than they make new ones, and by whoever moves its timers.
local Dedupe = {}

-- A mover lets results expire for this long, and so clears many in one step.
local CLEARING_DELAY_MS = 1000

-- `stem` is the stem of the stream's side keys, which comes before any group's name.
function Dedupe.keys(stem)
  local keys = Keys.of_stream(stem)
  return {
    results = keys.dedupe_results,
    expiries = keys.dedupe_expiries,
    -- The first stored format has a string with a TTL for each key. They are read until they expire, and never written.
    string_prefix = string.sub(stem, 1, -2) .. '/key:',
  }
end

-- For each name, what is remembered, or false.
function Dedupe.recall(dedupe, names, now)
  local prefix, strings = dedupe.string_prefix, {}
  for at = 1, #names do
    strings[at] = prefix .. names[at]
  end
  local found, results = redis.call('MGET', unpack(strings)), redis.call('HMGET', dedupe.results, unpack(names))
  for at = 1, #names do
    if results[at] and (tonumber(redis.call('ZSCORE', dedupe.expiries, names[at])) or 0) >= now then
      found[at] = results[at]
    end
  end
  return found
end

-- `results` has names and their results in turn, and `expiries` has times and those names in turn.
function Dedupe.remember(dedupe, results, expiries)
  if #results > 0 then
    redis.call('HSET', dedupe.results, unpack(results))
    redis.call('ZADD', dedupe.expiries, unpack(expiries))
  end
end

function Dedupe.forget(dedupe, name)
  redis.call('HDEL', dedupe.results, name)
  redis.call('ZREM', dedupe.expiries, name)
  redis.call('DEL', dedupe.string_prefix .. name)
end

function Dedupe.clear_expired(dedupe, now, most)
  local names = redis.call('ZRANGE', dedupe.expiries, '-inf', '(' .. digits(now), 'BYSCORE', 'LIMIT', 0, most)
  if #names > 0 then
    redis.call('HDEL', dedupe.results, unpack(names))
    redis.call('ZREMRANGEBYRANK', dedupe.expiries, 0, #names - 1)
  end
end

-- The sooner of `wait`, in ms or false, and the wait until a mover has expired results to clear.
function Dedupe.wait_or_clearing(dedupe, now, wait)
  local expiry = redis.call('ZRANGE', dedupe.expiries, 0, 0, 'WITHSCORES')[2]
  return expiry and math.min(math.max(expiry + CLEARING_DELAY_MS - now, 0), wait or math.huge) or wait
end

-- Runs `add`, which makes `count` adds and gives their results, and clears some of what has expired.
--
-- Keys alone do not make every call safe to send again: a replacement is made despite its key, and a short dedupeFor
-- may have passed. Such a call has a `token`, under which its results are kept as a receipt for `lifetime` ms.
function Dedupe.add_once(dedupe, now, token, lifetime, count, add)
  Dedupe.clear_expired(dedupe, now, 2 * count + 16)
  if token == '' then
    return add()
  end
  -- A user's key is UTF-8, which never has this byte.
  local name = '\255' .. token
  local receipt = redis.call('HGET', dedupe.results, name)
  if receipt then
    return cjson.decode(receipt)
  end
  local results = add()
  Dedupe.remember(dedupe, { name, cjson.encode(results) }, { digits(now + lifetime), name })
  return results
end

return Dedupe
