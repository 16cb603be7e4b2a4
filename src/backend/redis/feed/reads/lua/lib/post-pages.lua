-- @include feed/context, feed/posts, feed/reads/gone

-- The `take` (lib/merge.lua) of the store's own pages, for readers of authors' timelines.
local function take_post(reply, reader)
  local post = Posts.read(ctx, reader.id)
  if not post or post.author ~= reader.name then
    return skip_gone(reader)
  end
  return Posts.append(ctx, reply, post)
end
