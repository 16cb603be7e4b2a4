-- @include feed/counts, feed/reactions

-- Adds and removes reactions and reposts (lib/reactions.lua), on a post that has a generation.
local Reacting = {}

local function count(ctx, post, kind, change)
  local counts, field = Counts.stored(ctx, post), kind == '' and 'reposts' or 'reactions'
  if kind == '' then
    counts.reposts = tostring(counts.reposts + change)
  else
    local tally = Reactions.tally(ctx, post)
    local total = (tally[kind] or 0) + change
    tally[kind] = total > 0 and total or nil
    counts.reactions = cjson.encode(tally)
  end
  redis.call('HSET', ctx.root .. 'counts:' .. post.generation, field, counts[field])
end

-- For a user who does not hold the kind.
function Reacting.add(ctx, post, kind, user, time)
  redis.call('ZADD', Reactions.reactors_key(ctx, post, kind), time, user)
  redis.call('ZADD', Reactions.by_user_key(ctx, user), time, Reactions.name(post, kind))
  count(ctx, post, kind, 1)
end

-- For a user who holds it.
function Reacting.remove(ctx, post, kind, user)
  redis.call('ZREM', Reactions.reactors_key(ctx, post, kind), user)
  redis.call('ZREM', Reactions.by_user_key(ctx, user), Reactions.name(post, kind))
  count(ctx, post, kind, -1)
end

-- The spelling that a post has for a kind, or else `new_spelling`.
function Reacting.choose_spelling(ctx, post, kind_key, new_spelling)
  local spelling = Reactions.spelling(ctx, post, kind_key)
  return Reactions.tally(ctx, post)[spelling] and spelling or new_spelling
end

-- Follows the adding of a reaction. It forgets the spellings of kinds that the post has lost.
function Reacting.keep_spelling(ctx, post, kind_key, spelling)
  local spellings = spelling ~= kind_key and cjson.decode(post.counts.spellings or '{}')
  if spellings and spellings[kind_key] ~= spelling then
    for other_key, other in pairs(spellings) do
      spellings[other_key] = Reactions.tally(ctx, post)[other] and other or nil
    end
    spellings[kind_key] = spelling
    post.counts.spellings = cjson.encode(spellings)
    redis.call('HSET', ctx.root .. 'counts:' .. post.generation, 'spellings', post.counts.spellings)
  end
end

return Reacting
