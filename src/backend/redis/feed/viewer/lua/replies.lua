#!lua flags=no-writes
-- @effect repeatable
-- @include time, feed/merge, feed/viewer/privacy, feed/viewer/sight, feed/viewer/on-post, feed/viewer/views

-- Reads a page of the direct replies to a post.
--
-- ARGV  as in lib/on-post.lua, then the window (lib/window.lua)
-- Reply: as in lib/merge.lua, with views | missing | elsewhere, reservation
local early, parent, sight = begin_on_post()
if early then
  return early
end
local page = merge_page({ timelines('replies', { parent.life or nil }) }, asking_ahead(function(reply, reader)
  local post = post_at(reader.id)
  if post and not sight.mutes(post.author) and sight.sees(post) and not privacy_question() then
    return append_view(append(reply, digits(reader.time), post.id, 'post'), sight, post)
  end
end))
return privacy_question() or page
