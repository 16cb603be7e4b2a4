-- @include feed/shard

-- A post counts and shows a kind of reaction under one spelling: the first that it got. Its life's hash has as
-- `spellings` those that differ from their key (feed/spelling.rs), as a JSON object by key.
local function spellings_on(life)
  local json = life and redis.call('HGET', key('life', life), 'spellings')
  return json and cjson.decode(json) or {}
end

local function has_kind(life, kind)
  return redis.call('EXISTS', key('marked', life .. '\t' .. kind)) == 1
end

-- The spelling that a post has for a kind, or else `new_spelling` or the key. `life` is nil if the post has none.
local function kind_on(life, kind_key, new_spelling)
  local spelling = spellings_on(life)[kind_key]
  if spelling and has_kind(life, spelling) then
    return spelling
  elseif new_spelling and new_spelling ~= kind_key and not (life and has_kind(life, kind_key)) then
    return new_spelling
  end
  return kind_key
end

-- Follows the storing of a reaction. It forgets the spellings of kinds that the post has lost.
local function keep_spelling(life, kind_key, spelling)
  local spellings = spelling ~= kind_key and spellings_on(life)
  if spellings and spellings[kind_key] ~= spelling then
    for other_key, other in pairs(spellings) do
      spellings[other_key] = has_kind(life, other) and other or nil
    end
    spellings[kind_key] = spelling
    redis.call('HSET', key('life', life), 'spellings', cjson.encode(spellings))
  end
end
