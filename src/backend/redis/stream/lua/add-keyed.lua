#!lua flags=
-- @effect repeatable
-- @include time, stream/dedupe, stream/keys

-- Adds the entries whose keys are new.
-- KEYS: the stream; the stem of its side keys
-- ARGV: the receipt's token, or ''; the ms for which to keep it; the number of entries; their keys; then for each stretch
--       of like entries: their number, the ms for which to remember them, how many of XADD's arguments each has, and
--       those arguments
-- Reply: for each, its id; or, in a list of one, what the first add of its key gave
local dedupe, now, count = Dedupe.keys(KEYS[2]), server_time(), tonumber(ARGV[3])

local function add_entries()
  local call, args, stream, records = redis.call, ARGV, KEYS[1], Keys.of_stream(KEYS[2]).timer_records
  local keys = { unpack(args, 4, count + 3) }
  local results, has_timers = Dedupe.recall(dedupe, keys, now), call('EXISTS', records) == 1

  local added, new_results, new_expiries, filled = {}, {}, {}, 0
  local at, stretch_end, expiry, width = count + 4, 0, nil, nil
  for place = 1, count do
    if place > stretch_end then
      stretch_end, expiry, width, at = stretch_end + args[at], digits(now + args[at + 1]), tonumber(args[at + 2]), at + 3
    end
    local key = keys[place]
    local result = results[place] or added[key] or has_timers and call('HEXISTS', records, key) == 1 and key
    if result then
      result = { result }
    else
      result = call('XADD', stream, unpack(args, at, at + width - 1))
      added[key] = result
      new_results[filled + 1], new_expiries[filled + 1] = key, expiry
      new_results[filled + 2], new_expiries[filled + 2] = result, key
      filled = filled + 2
    end
    results[place], at = result, at + width
  end
  Dedupe.remember(dedupe, new_results, new_expiries)
  return results
end

return Dedupe.add_once(dedupe, now, ARGV[1], ARGV[2], count, add_entries)
