#!lua flags=no-writes
-- @effect repeatable
-- @include feed/shard, feed/work, feed/users, feed/posts, feed/reads/merge, feed/reads/sources

-- Reads a part of an author's posts, which ends early once it is large or has been much work.
--
-- ARGV  author, limit, the time and id to start past or two empty strings
-- Reply: ok, '<time> <id>' to go on past or '', then each post (lib/posts.lua) with its expiry or '' | no_user, id
local MAX_BYTES = 256 * 1024
local ctx, author, limit, time, id = Shard.open(KEYS), unpack(ARGV)
if not Users.exists(ctx, author) then
  return { 'no_user', author }
end
local reply, bytes = { 'ok', '' }, 0
local window = { limit = tonumber(limit), isUpwards = true, start = time ~= '' and { score = time, id = id } or nil }
local page = Merge.open(ctx, window, function(_, entry)
  local post, first = Posts.read(ctx, entry.id), #reply + 1
  if not post or post.author ~= author then
    return false
  end
  Posts.append(ctx, reply, post)
  for at = first, #reply do
    bytes = bytes + #reply[at]
  end
  reply[#reply + 1] = Posts.expires_at(ctx, post) or ''
  if bytes >= MAX_BYTES then
    Work.give_up(ctx)
  end
  return true
end)
Merge.run(page, { Sources.timeline(ctx, Shard.key(ctx, 'posts', author)) })
reply[2] = page.has_ended and '' or page.start.score .. ' ' .. page.start.id
return reply
