#!lua
-- @effect once
-- @include time, feed/shard, feed/users, feed/posts, feed/writes/listing, feed/writes/records, feed/writes/removal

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
local are_ids_free, added, fates = redis.call('EXISTS', unpack(keys)) == 0, {}, {}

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
  local post = { id = id, author = author, time = time ~= '' and time or digits(now), content = (data or '') .. '\1' .. body }
  post.edited_at, post.expires_at, added[#added + 1] = edited_at, expires_at, post
  Records.save(ctx, post)
  return 'a'
end

for at = 2, #ARGV, width do
  fates[#fates + 1] = store(unpack(ARGV, at, at + width - 1))
  if fates[#fates] == 'u' then
    break
  end
end
Listing.add(ctx, added)
return { 'ok', table.concat(fates) }
