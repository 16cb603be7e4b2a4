#!lua flags=no-writes
-- @effect repeatable
-- @include feed/context, feed/reads/followees, feed/reads/merge, feed/reads/post-pages

-- Reads a page of the posts by those of a user's followees who live in this shard.
--
-- ARGV  user; 'guest' outside the user's own shard, and in it 'home', or 'own' to include their posts;
--       then the window (lib/window.lua)
-- Reply: as in lib/merge.lua, with posts | no_user, id
local user, role = unpack(ARGV)
if role ~= 'guest' and not user_exists(user) then
  return { 'no_user', user }
end
local own = role == 'own' and { timelines('posts', { user }) } or {}
return merge_followees(user, { { kind = 'posts', index = newest } }, own, take_post)
