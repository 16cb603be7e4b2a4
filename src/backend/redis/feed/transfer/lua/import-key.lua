#!lua
-- @effect once
-- @include time, feed/shard, feed/call, feed/inbox/keys

-- Notes that `me` has had a notification with a key. Runs in `me`'s shard.
--
-- ARGV[2..3]  the key (inbox/lua/lib/keys.lua), the time or ''
-- Reply: ok | unchanged | no_user, id
local ctx, key, time = Call.open(KEYS, ARGV), ARGV[2], ARGV[3]
local early = Call.begin(ctx) or Keys.is_used(ctx, ctx.me, key) and { 'unchanged' }
if early then
  return early
end
Call.admit(ctx)
Keys.use(ctx, ctx.me, key, time ~= '' and time or digits(Shard.now(ctx)))
return { 'ok' }
