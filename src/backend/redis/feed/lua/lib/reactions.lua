-- @include feed/shard, feed/tabs

-- Reads reactions. A repost is one whose kind is ''.
local Reactions = {}

Reactions.REACTORS = 'marked'

function Reactions.name(post, kind)
  return post.generation .. '\t' .. kind
end

-- The users who hold a kind on a post that has a generation, by time.
function Reactions.reactors_key(ctx, post, kind)
  return Shard.key(ctx, Reactions.REACTORS, Reactions.name(post, kind))
end

-- The names of all that a user holds in this shard.
function Reactions.by_user_key(ctx, user)
  return Shard.key(ctx, 'marks', user)
end

function Reactions.time_of(ctx, post, kind, user)
  return post.generation and redis.call('ZSCORE', Reactions.reactors_key(ctx, post, kind), user)
end

-- The kinds that a user holds on a post, by their bytes.
function Reactions.held(ctx, post, user)
  local kinds = post.generation
    and redis.call('ZRANGEBYLEX', Reactions.by_user_key(ctx, user), Tabs.starting_with(post.generation)) or {}
  for at, name in ipairs(kinds) do
    kinds[at] = name:sub(#post.generation + 2)
  end
  return kinds
end

local function field_of(ctx, post, field)
  return cjson.decode(post.generation and redis.call('HGET', Shard.key(ctx, 'life', post.generation), field) or '{}')
end

-- The kinds that anybody holds on a post, but for reposts.
function Reactions.kinds(ctx, post)
  local kinds = {}
  for kind in pairs(field_of(ctx, post, 'reactions')) do
    kinds[#kinds + 1] = kind
  end
  return kinds
end

-- A post counts and shows a kind under the first spelling that it got. This gives that, or else the key.
function Reactions.spelling(ctx, post, kind_key)
  local spelling = field_of(ctx, post, 'spellings')[kind_key]
  return spelling and redis.call('EXISTS', Reactions.reactors_key(ctx, post, spelling)) == 1 and spelling or kind_key
end

return Reactions
