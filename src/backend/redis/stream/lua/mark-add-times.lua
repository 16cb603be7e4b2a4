#!lua flags=allow-oom
-- @effect repeatable
-- @include stream/add-times

-- Starts the clock of the entries whose age nothing tells.
-- KEYS: the stream; the stem of its side keys
if redis.call('EXISTS', KEYS[1]) == 1 then
  AddTimes.catch_up(KEYS[1], AddTimes.key(KEYS[2]))
end
