-- @include feed/context

-- A post counts and shows a kind of reaction under one spelling: the first that it got. Its generation's hash has as
-- `spellings` those that differ from their key (feed/spelling.rs), as a JSON object by key.
local function spellings_on(generation)
  local json = generation and redis.call('HGET', key('life', generation), 'spellings')
  return json and cjson.decode(json) or {}
end

local function has_kind(generation, kind)
  return redis.call('EXISTS', key('marked', generation .. '\t' .. kind)) == 1
end

-- The spelling that a post has for a kind, or else `new_spelling` or the key. `generation` is nil if the post has none.
local function kind_on(generation, kind_key, new_spelling)
  local spelling = spellings_on(generation)[kind_key]
  if spelling and has_kind(generation, spelling) then
    return spelling
  elseif new_spelling and new_spelling ~= kind_key and not (generation and has_kind(generation, kind_key)) then
    return new_spelling
  end
  return kind_key
end

-- Follows the storing of a reaction. It forgets the spellings of kinds that the post has lost.
local function keep_spelling(generation, kind_key, spelling)
  local spellings = spelling ~= kind_key and spellings_on(generation)
  if spellings and spellings[kind_key] ~= spelling then
    for other_key, other in pairs(spellings) do
      spellings[other_key] = has_kind(generation, other) and other or nil
    end
    spellings[kind_key] = spelling
    redis.call('HSET', key('life', generation), 'spellings', cjson.encode(spellings))
  end
end
