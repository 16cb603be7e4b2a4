#!lua flags=allow-oom
-- @effect repeatable
-- @include feed/context, feed/writes/kinds, feed/writes/reacting, feed/migrations/step

-- Gives a kind of reaction on a post its key. If the post has that key under another spelling, the reactions move
-- there. A user who held both keeps the earlier.
--
-- ARGV  the post's generation, the kind as it is stored, its key, its spelling if it is the first with that key
-- Reply: ok | again, the same ARGV | unchanged
local REACTIONS_PER_STEP = 100
local generation, old, kind_key, spelling = unpack(ARGV)
if is_done or not reaction_counts(generation)[old] then
  return { 'unchanged' }
end

local new, reactors = kind_on(generation, kind_key, spelling), key('marked', mark_name(generation, old))
local rows = new ~= old and redis.call('ZRANGE', reactors, 0, REACTIONS_PER_STEP - 1, 'WITHSCORES') or {}
for at = 1, #rows, 2 do
  local user, time = rows[at], rows[at + 1]
  local other_time = has_mark(user, generation, new)
  add_mark(user, generation, new, other_time and tonumber(other_time) < tonumber(time) and other_time or time)
  remove_mark(user, generation, old)
end
keep_spelling(generation, kind_key, new)
return #rows == REACTIONS_PER_STEP * 2 and { 'again', unpack(ARGV) } or { 'ok' }
