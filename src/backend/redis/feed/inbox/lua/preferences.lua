#!lua flags=no-writes
-- @effect repeatable
-- @include feed/shard, feed/call

-- Reads what `me` wants to hear of, besides their followees. Runs in `me`'s shard.
--
-- Reply: ok, the followed topics, the spaces, the types of notification that are switched off | no_user, id
local ctx = Call.open(KEYS, ARGV)

-- A topic is stored as its key and its name, and a space as its id and its generation.
local function names_in(kind)
  local names = redis.call('ZRANGE', Shard.key(ctx, kind, ctx.me), 0, -1)
  for at, entry in ipairs(names) do
    names[at] = entry:match('[^\t]*')
  end
  return names
end

return Call.begin(ctx) or { 'ok', names_in('topics'), names_in('memberships'), names_in('silenced') }
