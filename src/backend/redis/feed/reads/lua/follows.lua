#!lua flags=no-writes,allow-cross-slot-keys
-- @effect repeatable
-- @include feed/shard, feed/reads/merge, feed/reads/profiles, feed/reads/round, feed/reads/sources
-- @include feed/reads/visibility

-- Reads these shards' part of a page of a user's followers or followees.
--
-- Options  `profile`, the user; `side`, 'followers' or 'following'; `window`
-- Reply: as in lib/merge.lua, with each one's profile if there is one shard | no_user, id
local ctx, options, early = Round.open(KEYS, ARGV)
if early then
  return early
end
local refusal, is_readable = Profiles.open_list(ctx, options.profile)
local sources = {}
for at, shard in ipairs(is_readable and ctx.shards or {}) do
  sources[at] = Sources.timeline(shard, Shard.key(shard, options.side .. '-since', options.profile))
end
return refusal or Merge.page(ctx, options.window, sources, function(reply, entry)
  return not Visibility.of(entry.ctx, ctx.me).hides(entry.id)
    and (not ctx.is_only_shard or Profiles.append(ctx, reply, entry.id, ctx))
end)
