#!lua
-- @effect once
-- @include time, feed/shard, feed/users, feed/posts, feed/writes/removal, feed/writes/storing

-- Stores up to 1,000 posts that have no links, in a store with one shard. Their ids differ. It checks for all of them
-- at once what publish.lua checks for each.
--
-- ARGV   1 if the posts have extras; then for each post: id, author, body, the time of its creation or '', and as extras
--        its data and the times of its edit and expiry, each of which may be ''
-- Reply  ok, then a letter for each post: a(dded), e(xisting), s(kipped, as it has expired), or u(nknown author), which
--        is the last
local ctx, width = Shard.open(KEYS), ARGV[1] == '1' and 7 or 4
local now, keys = Shard.now(ctx), { ctx.root .. 'remains' }
for at = 2, #ARGV, width do
  keys[#keys + 1] = Posts.key(ctx, ARGV[at])
end
local are_ids_free, by_author, fates = redis.call('EXISTS', unpack(keys)) == 0, {}, {}

local function store(id, author, body, time, data, edited_at, expires_at)
  expires_at = expires_at ~= '' and expires_at or nil
  if not Users.exists(ctx, author) then
    return 'u'
  elseif expires_at and tonumber(expires_at) <= now then
    return 's'
  elseif not are_ids_free then
    if Posts.stands(ctx, Posts.read(ctx, id)) then
      return 'e'
    end
    Removal.free(ctx, id)
  end
  time = time ~= '' and time or digits(now)
  local post = { id = id, author = author, time = time, content = (data or '') .. '\1' .. body, record = '' }
  if data then
    post.edited_at, post.expires_at = edited_at, expires_at
  end
  Storing.save(ctx, post)
  local own = by_author[author] or {}
  by_author[author], own[#own + 1] = own, post
  return 'a'
end

for at = 2, #ARGV, width do
  fates[#fates + 1] = store(unpack(ARGV, at, at + width - 1))
  if fates[#fates] == 'u' then
    break
  end
end
for author, posts in pairs(by_author) do
  Storing.list(ctx, author, posts)
end
return { 'ok', table.concat(fates) }
