#!lua flags=no-writes
-- @effect repeatable
-- @include feed/context, feed/reads/merge, feed/reads/post-pages

-- Reads a page of one author's posts.
--
-- ARGV  author, then the window (lib/window.lua)
-- Reply: as in lib/merge.lua, with posts | no_user, id
local author = ARGV[1]
if not user_exists(author) then
  return { 'no_user', author }
end
return merge_page({ timelines('posts', { author }) }, take_post)
