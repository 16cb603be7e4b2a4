-- @include feed/counts

-- Reads reactions. A repost is one whose kind is ''. A reaction's *name* is its post's generation and its kind, and it
-- has two halves, both in the post's shard and by time: `reactors:<name>` has its users, and `reacted:<user>` the names.
local Reactions = {}

Reactions.REACTORS = 'reactors'

function Reactions.name(post, kind)
  return post.generation .. '\t' .. kind
end

function Reactions.reactors_key(ctx, post, kind)
  return ctx.root .. 'reactors:' .. post.generation .. '\t' .. kind
end

function Reactions.by_user_key(ctx, user)
  return ctx.root .. 'reacted:' .. user
end

function Reactions.time_of(ctx, post, kind, user)
  return post.generation and redis.call('ZSCORE', Reactions.reactors_key(ctx, post, kind), user)
end

-- The count of each kind that anybody holds on a post, but for reposts.
function Reactions.tally(ctx, post)
  post.tally = post.tally or cjson.decode(Counts.stored(ctx, post).reactions)
  return post.tally
end

function Reactions.kinds(ctx, post)
  local kinds = {}
  for kind in pairs(Reactions.tally(ctx, post)) do
    kinds[#kinds + 1] = kind
  end
  return kinds
end

-- The kinds that a user holds on a post, in any order.
function Reactions.held(ctx, post, user)
  local kinds, names, held = Reactions.kinds(ctx, post), {}, {}
  kinds[#kinds + 1] = Counts.stored(ctx, post).reposts ~= '0' and '' or nil
  for at = 1, #kinds do
    names[at] = post.generation .. '\t' .. kinds[at]
  end
  local times = names[1] and redis.call('ZMSCORE', Reactions.by_user_key(ctx, user), unpack(names))
  for at = 1, #kinds do
    held[#held + 1] = times[at] and kinds[at] or nil
  end
  return held
end

-- A post counts and shows a kind under the first spelling that it got. Its counts have as `spellings` those that differ
-- from their key (feed/spelling.rs), as a JSON object by key. This gives that spelling, or else the key.
function Reactions.spelling(ctx, post, kind_key)
  local spellings = Counts.stored(ctx, post).spellings
  local spelling = spellings and cjson.decode(spellings)[kind_key]
  return spelling and Reactions.tally(ctx, post)[spelling] and spelling or kind_key
end

return Reactions
