#!lua flags=no-writes
-- @effect repeatable
-- @include feed/shard, feed/reads/merge, feed/reads/round, feed/reads/sources, feed/reads/views, feed/reads/visibility

-- Reads a page of one of `me`'s own lists, in `me`'s shard.
--
-- Options  `kind`: 'requests', 'blocking', 'muting' or 'topics'; `window`
-- Reply: as in lib/merge.lua, with users. The id of a topic's entry is its key, a tab and its name
local ctx, options, early = Round.open(KEYS, ARGV)
local kind = options.kind
local sources = { Sources.timeline(ctx, Shard.key(ctx, kind, ctx.me)) }
return early or Merge.page(ctx, options.window, sources, function(reply, entry)
  return kind == 'topics' or Visibility.finds(ctx, entry.id)
    and (kind ~= 'muting' or Visibility.of(ctx, ctx.me).mutes(entry.id)) and Views.append_person(ctx, reply, entry.id)
end)
