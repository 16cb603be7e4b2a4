#!lua flags=no-writes
-- @effect repeatable
-- @include time, feed/context, feed/posts, feed/reads/readers, feed/reads/window

-- Reads a part of an author's posts, which ends early once it is large or has been much work.
--
-- ARGV  author, then the window (lib/window.lua)
-- Reply: ok, '<time> <id>' to go on past or '', then each post (lib/posts.lua) with its expiry or '' | no_user, id
local MAX_BYTES = 256 * 1024
local author = ARGV[1]
if not user_exists(author) then
  return { 'no_user', author }
end
local reply, count, bytes = { 'ok', '' }, 0, 0
open_reader('posts', author, math.huge)
while heap[1] do
  local reader, first = pop(), #reply + 1
  spend(8)
  local post = Posts.read(ctx, reader.id)
  if post and post.author == author then
    Posts.append(ctx, reply, post)
    for at = first, #reply do
      bytes = bytes + #reply[at]
    end
    reply[#reply + 1], count = Posts.expires_at(ctx, post) or '', count + 1
  end
  if count == limit or bytes >= MAX_BYTES or is_spent() then
    reply[2] = digits(reader.time) .. ' ' .. reader.id
    break
  end
  advance(reader)
end
return reply
