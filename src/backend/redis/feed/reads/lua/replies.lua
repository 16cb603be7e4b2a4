#!lua flags=no-writes
-- @effect repeatable
-- @include time, feed/context, feed/call, feed/posts, feed/reads/merge, feed/reads/views, feed/reads/visibility

-- Reads a page of the direct replies to a post.
--
-- ARGV  as in `Visibility.find_post`, then the window (lib/window.lua)
-- Reply: as in lib/merge.lua, with views | missing | elsewhere, reservation
local early, parent = Visibility.find_post(Call.read(ctx, ARGV[1]))
if early then
  return early
end
local visibility = Visibility.of(ctx, ctx.me)
local page = merge_page({ timelines('replies', { parent.generation or nil }) }, Visibility.asking_ahead(ctx, function(reply, reader)
  local post = Posts.read(ctx, reader.id)
  if post and not visibility.mutes(post.author) and visibility.sees(post) and not Visibility.question(ctx) then
    return Views.append(ctx, Views.append_values(reply, digits(reader.time), post.id, 'post'), post)
  end
end))
return Visibility.question(ctx) or page
