-- @include feed/work

-- A post's links without the mentions of users who have been deleted since, or whom `hides` names. The post has the
-- life of each, so a later user with the same id is not the one who was mentioned. `shard` is its shard's root.
local function filter_mentions(json, shard, id, hides)
  if not json:find('"mentions":', 1, true) then
    return json
  end
  local links, kept = cjson.decode(json), {}
  local next_life = (redis.call('HGET', shard .. 'post:' .. id, 'mentionLives') or ''):gmatch('[^\t]+')
  for _, user in ipairs(links.mentions or {}) do
    local life = redis.call('HGET', shard .. 'user:' .. user, 'life') or redis.call('HGET', shard .. 'guests', user)
    kept[#kept + 1] = life == next_life() and not (hides and hides(user)) and user or nil
    spend(6)
  end
  links.mentions = kept[1] and kept
  return cjson.encode(links)
end
