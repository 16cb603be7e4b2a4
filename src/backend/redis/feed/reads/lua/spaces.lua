#!lua flags=no-writes,allow-cross-slot-keys
-- @effect repeatable
-- @include feed/shard, feed/spaces, feed/reads/merge, feed/reads/round, feed/reads/sources

-- Reads these shards' part of a page of `me`'s spaces. Every shard knows them all, and gives those whose data it has.
--
-- Options  `window`
-- Reply: as in lib/merge.lua, with '1' for an admin and the space
local ctx, options, early = Round.open(KEYS, ARGV)
local sources = { Sources.timeline(ctx, Shard.key(ctx, 'memberships', ctx.me)) }
return early or Merge.page(ctx, options.window, sources, function(reply, entry)
  for _, shard in ipairs(ctx.shards) do
    local is_here = redis.call('ZSCORE', shard.root .. 'spaces', entry.id:match('[^\t]*'))
    local space = is_here and Spaces.of_key(shard, entry.id)
    if space then
      reply[#reply + 1] = Spaces.is_admin(shard, space.key, ctx.me) and '1' or '0'
      return Spaces.append(shard, reply, space)
    end
  end
end)
