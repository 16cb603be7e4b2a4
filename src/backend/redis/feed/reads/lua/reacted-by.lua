#!lua flags=no-writes,allow-cross-slot-keys
-- @effect repeatable
-- @include feed/posts, feed/reactions, feed/reads/first-reaction, feed/reads/merge, feed/reads/round
-- @include feed/reads/sources, feed/reads/views, feed/reads/visibility

-- Reads these shards' part of a page of the posts to which `me` has reacted.
--
-- Options  `window`
-- Reply: as in lib/merge.lua, with views
local ctx, options, early = Round.open(KEYS, ARGV)
local sources = {}
for at, shard in ipairs(ctx.shards) do
  sources[at] = Sources.timeline(shard, Reactions.by_user_key(shard, ctx.me))
end
return early or Merge.page(ctx, options.window, sources, function(reply, entry)
  local shard, generation, kind = entry.ctx, entry.id:match('([^\t]*)\t(.*)')
  local post = kind ~= '' and Posts.with_generation(shard, generation)
  return post and FirstReaction.of(shard, post, ctx.me) == kind and Visibility.of(shard, ctx.me).sees(post)
    and Views.append(shard, reply, post)
end)
