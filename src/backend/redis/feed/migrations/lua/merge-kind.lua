#!lua flags=allow-oom
-- @effect repeatable
-- @include feed/shard, feed/viewer/kinds, feed/viewer/marks, feed/migrations/step

-- Gives a kind of reaction on a post its key. If the post has that key under another spelling, the reactions move
-- there. A user who held both keeps the earlier.
--
-- ARGV  the post's life, the kind as it is stored, its key, its spelling if it is the first with that key
-- Reply: ok | again, the same ARGV | unchanged
local REACTIONS_PER_STEP = 100
local life, old, kind_key, spelling = unpack(ARGV)
if is_done or not reaction_counts(life)[old] then
  return { 'unchanged' }
end

local new, reactors = kind_on(life, kind_key, spelling), key('marked', mark_name(life, old))
local rows = new ~= old and redis.call('ZRANGE', reactors, 0, REACTIONS_PER_STEP - 1, 'WITHSCORES') or {}
for at = 1, #rows, 2 do
  local user, time = rows[at], rows[at + 1]
  local other_time = has_mark(user, life, new)
  add_mark(user, life, new, other_time and tonumber(other_time) < tonumber(time) and other_time or time)
  remove_mark(user, life, old)
end
keep_spelling(life, kind_key, new)
return #rows == REACTIONS_PER_STEP * 2 and { 'again', unpack(ARGV) } or { 'ok' }
