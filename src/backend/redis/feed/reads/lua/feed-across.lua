#!lua flags=no-writes,allow-cross-slot-keys
-- @effect repeatable
-- @include feed/shard, feed/context, feed/work, feed/users, feed/posts, feed/reads/followees, feed/reads/merge
-- @include feed/reads/readers

-- As feed.lua, but one merge for all the shards that a master of a Cluster serves. It does only what is easy, and
-- leaves the rest to feed.lua, in each shard by itself. pages.rs says why that is safe.
--
-- ARGV  user; the root and the user's role (feed.lua) for each shard; then the window (lib/window.lua)
-- Reply: ok, a list of the roots that are left to feed.lua, then the rest as in lib/merge.lua, with posts
local user = ARGV[1]
local sources, all, left, contexts, followees = {}, {}, {}, {}, 0

-- False if the shard is left. Naming its root, which never exists, fails the script while its slot migrates. A shard
-- in which nothing is found may not be here at all, on a service that hides several servers behind one address.
local function add_shard(shard, role)
  local index, following = shard .. 'newest', shard .. 'following:' .. user
  contexts[shard] = Shard.beside(ctx, shard)
  local is_here = redis.call('EXISTS', shard, role == 'guest' and index or Users.key(contexts[shard], user)) == 1
  local count = is_here and redis.call('ZCARD', following)
  if not is_here or followees + count > MAX_TO_INTERSECT then
    return false
  end
  followees = followees + count
  -- Each shard's timelines are a kind of their own, which is named by its root.
  define_kind(shard, shard .. 'posts:')
  sources[#sources + 1] = role == 'own' and timelines(shard, { user }) or nil
  sources[#sources + 1] = count > 0 and { kind = shard, next = by_any_means(following, count, index) } or nil
  return true
end

for at = 2, #ARGV, 2 do
  all[#all + 1] = ARGV[at]
  left[#left + 1] = not add_shard(ARGV[at], ARGV[at + 1]) and ARGV[at] or nil
end

local page = merge_page(sources, function(reply, reader)
  local shard = contexts[reader.kind]
  local post = Posts.read(shard, reader.id)
  if post and post.author == reader.name then
    return Posts.append(shard, reply, post)
  end
  -- Only feed.lua can pass quickly over posts that are gone.
  Work.give_up(ctx)
end)
if is_spent() then
  return { 'ok', all, '', '' }
end
table.insert(page, 2, left)
return page
