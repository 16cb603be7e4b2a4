#!lua flags=no-writes
-- @effect repeatable
-- @include feed/call, feed/reactions, feed/reads/first-reaction, feed/reads/merge, feed/reads/sources
-- @include feed/reads/views, feed/reads/visibility

-- Reads a page of those who have reacted to the call's post.
--
-- Options  the key of a `kind`, or none for all; `window`
-- Reply: as in lib/merge.lua, with users | missing | elsewhere, reservation
local ctx, options = Call.open(KEYS, ARGV)
local early, post = Visibility.find_post(ctx)
if early then
  return early
end
local sources = {}
for at, kind in ipairs(options.kind and { Reactions.spelling(ctx, post, options.kind) } or Reactions.kinds(ctx, post)) do
  sources[at] = post.generation and Sources.timeline(ctx, Reactions.reactors_key(ctx, post, kind))
end
return Merge.page(ctx, options.window, sources, function(reply, entry)
  local user = entry.id
  return not Visibility.of(ctx, ctx.me).hides(user)
    and (not sources[2] or select(2, FirstReaction.of(ctx, post, user)) == entry.time)
    and Views.append_person(ctx, reply, user)
end)
