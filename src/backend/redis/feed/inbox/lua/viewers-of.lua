#!lua flags=no-writes
-- @effect repeatable
-- @include feed/call, feed/posts, feed/reads/visibility

-- Says which of some users may see a post.
--
-- Options: `users`
-- Reply: ok, the post as lib/groups.lua stores one, those who see it | missing | elsewhere, reservation
local ctx, options = Call.open(KEYS, ARGV)
local post, absence = Posts.find(ctx, ctx.call.post, ctx.call.reservation)
local early = absence or Call.begin(ctx)
if early then
  return early
end
local viewers = {}
for _, user in ipairs(options.users) do
  viewers[#viewers + 1] = Visibility.of(ctx, user).sees(post) and user or nil
end
return Visibility.question(ctx) or { 'ok', table.concat({ post.id, post.author, post.time }, '\t'), viewers }
