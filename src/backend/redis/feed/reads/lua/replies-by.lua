#!lua flags=no-writes,allow-cross-slot-keys
-- @effect repeatable
-- @include feed/shard, feed/posts, feed/reads/merge, feed/reads/profiles, feed/reads/round, feed/reads/sources
-- @include feed/reads/views, feed/reads/visibility

-- Reads these shards' part of a page of a user's replies.
--
-- Options  `profile`, the user; `window`
-- Reply: as in lib/merge.lua, with views | no_user, id
local ctx, options, early = Round.open(KEYS, ARGV)
local user, sources = options.profile, {}
early = early or Profiles.open_list(ctx, user)
for at, shard in ipairs(ctx.shards) do
  sources[at] = Sources.timeline(shard, Shard.key(shard, 'replies-by', user))
end
return early or Merge.page(ctx, options.window, sources, function(reply, entry)
  local post = Posts.read(entry.ctx, entry.id)
  return post and post.parent and post.author == user and post.time + 0 == entry.time
    and Visibility.of(entry.ctx, ctx.me).sees(post) and Views.append(entry.ctx, reply, post)
end)
