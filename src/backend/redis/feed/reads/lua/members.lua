#!lua flags=no-writes
-- @effect repeatable
-- @include feed/shard, feed/spaces, feed/reads/merge, feed/reads/round, feed/reads/sources, feed/reads/views
-- @include feed/reads/visibility

-- Reads a page of a space's members, in any shard.
--
-- Options  `space`, its id; `window`
-- Reply: as in lib/merge.lua, with '1' for an admin and the user | missing
local ctx, options, early = Round.open(KEYS, ARGV)
local space = not early and Visibility.find_space(ctx, options.space)
if not space then
  return early or { 'missing' }
end
local sources = { Sources.timeline(ctx, Shard.key(ctx, 'members', space.key)) }
return Merge.page(ctx, options.window, sources, function(reply, entry)
  if not Visibility.of(ctx, ctx.me).hides(entry.id) then
    reply[#reply + 1] = Spaces.is_admin(ctx, space.key, entry.id) and '1' or '0'
    return Views.append_person(ctx, reply, entry.id)
  end
end)
