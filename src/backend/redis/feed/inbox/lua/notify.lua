#!lua
-- @effect once
-- @include time, feed/shard, feed/call, feed/users, feed/events, feed/reads/visibility, feed/inbox/groups
-- @include feed/inbox/keys

-- Adds one of the application's notifications for users of this shard. `me` is its actor, if it has one.
--
-- Options: `users`, `type`, `group`; `key`, with the type in it; `post`, as lib/groups.lua stores one
-- ARGV[2]  the data or ''
-- Reply: ok | unchanged | no_user, id
local ctx, options = Call.open(KEYS, ARGV)
local early = Events.open(ctx, KEYS, ARGV) or Call.begin(ctx)
if early then
  return early
end
-- The call is the store's, but each user is judged as a viewer.
ctx.is_trusted = false
local actor, group, status = ctx.me, options.group, 'unchanged'

local function is_wanted(user)
  local visibility = Visibility.of(ctx, user)
  return Users.exists(ctx, user)
    and not (actor and (actor == user or visibility.hides(actor) or visibility.mutes(actor)))
    and not redis.call('ZSCORE', Shard.key(ctx, 'silenced', user), options.type)
    and not (options.key and Keys.is_used(ctx, user, options.key))
end

local function notify(user)
  local stamp, earlier = Shard.stamp(ctx), redis.call('HGET', Shard.key(ctx, 'noticed', user), group) or ''
  local needs_actor = actor and not earlier:find('\t')
  Groups.raise(ctx, user, group, digits(Shard.now(ctx)) .. (needs_actor and '' or '\t'), actor, stamp)
  if actor then
    redis.call('ZADD', Shard.key(ctx, 'actors', user .. '\t' .. group), stamp, actor)
  end
  redis.call('HSET', Shard.key(ctx, 'payloads', user), group, options.type .. '\t' .. ARGV[2])
  if options.post then
    redis.call('HSET', Shard.key(ctx, 'linked', user), group, options.post)
  else
    redis.call('HDEL', Shard.key(ctx, 'linked', user), group)
  end
  if options.key then
    Keys.use(ctx, user, options.key, digits(Shard.now(ctx)))
  end
end

Call.admit(ctx)
for _, user in ipairs(options.users) do
  if is_wanted(user) then
    notify(user)
    status = 'ok'
  end
end
return { status }
