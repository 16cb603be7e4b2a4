#!lua flags=no-writes
-- @effect repeatable
-- @include feed/shard, feed/users, feed/posts, feed/reads/merge, feed/reads/sources, feed/transfer/rows

-- Reads a stretch of an author's posts, which ends early once it is large or has been much work.
--
-- ARGV  author, '<time> <id>' to go on past or ''
-- Reply: ok, where this stretch ends or '', then rows (lib/rows.lua)
local BATCH = 500
local ctx, author, reply = Shard.open(KEYS), ARGV[1], { 'ok', '' }
if not Users.exists(ctx, author) then
  return reply
end
local time, id = ARGV[2]:match('(%S+) (.*)')
local window = { limit = BATCH, isUpwards = true, start = time and { score = time, id = id } }
local page = Merge.open(ctx, window, function(_, entry)
  local post = Posts.read(ctx, entry.id)
  local is_wanted = post and post.author == author and Posts.stands(ctx, post)
  if is_wanted then
    Rows.append_post(ctx, reply, post)
  end
  return is_wanted
end)
Merge.run(page, { Sources.timeline(ctx, Shard.key(ctx, 'posts', author)) })
reply[2] = page.has_ended and '' or page.start.score .. ' ' .. page.start.id
return reply
