#!lua flags=allow-oom
-- @effect repeatable
-- @include feed/posts, feed/reactions, feed/writes/reacting, feed/migrations/step

-- Gives a kind of reaction on a post its key. If the post has that key under another spelling, the reactions move
-- there. A user who held both keeps the earlier.
--
-- ARGV   the post's generation, the kind as it is stored, its key, its spelling if it is the first with that key
-- Reply  ok | again, the same ARGV | unchanged
local REACTIONS_PER_STEP = 100
local ctx = Step.open(KEYS, ARGV)
local generation, old, kind_key, spelling = unpack(ARGV)
local post = ctx and Posts.with_generation(ctx, generation)
if not post or not Reactions.tally(ctx, post)[old] then
  return { 'unchanged' }
end

local new, reactors = Reacting.choose_spelling(ctx, post, kind_key, spelling), Reactions.reactors_key(ctx, post, old)
local rows = new ~= old and redis.call('ZRANGE', reactors, 0, REACTIONS_PER_STEP - 1, 'WITHSCORES') or {}
for at = 1, #rows, 2 do
  local user, time = rows[at], rows[at + 1]
  local other_time = Reactions.time_of(ctx, post, new, user)
  if other_time then
    Reacting.remove(ctx, post, new, user)
  end
  Reacting.add(ctx, post, new, user, other_time and tonumber(other_time) < tonumber(time) and other_time or time)
  Reacting.remove(ctx, post, old, user)
end
Reacting.keep_spelling(ctx, post, kind_key, new)
return #rows == REACTIONS_PER_STEP * 2 and { 'again', unpack(ARGV) } or { 'ok' }
