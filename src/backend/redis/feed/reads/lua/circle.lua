#!lua flags=no-writes
-- @effect repeatable
-- @include feed/context, feed/call, feed/reads/visibility

-- With several shards, the first step of a page: names this shard's users whose reposts belong in the list
-- (lib/places.lua), and says whether it has other posts for it.
--
-- ARGV  the call (lib/call.lua), 'home' or 'posts', the user whose posts those are
-- Reply: ok, '1' if this shard may have more than reposts, then the users | no_user, id
local list, user = ARGV[2], ARGV[3]
local early = Call.begin(Call.read(ctx, ARGV[1]))
if early then
  return early
end
local reposters = root .. 'reposters'
if list == 'posts' then
  local visibility = Visibility.of(ctx, ctx.me)
  if not user_exists(user) or visibility.hides(user) then
    return { 'no_user', user }
  end
  return { 'ok', '1', visibility.reads(user) and redis.call('ZSCORE', reposters, user) and user or nil }
end
local has_more = redis.call('EXISTS', key('following', ctx.me), key('topics', ctx.me), key('posts', ctx.me)) > 0
local reply = { 'ok', has_more and '1' or '0' }
for _, followee in ipairs(redis.call('ZINTER', '2', key('following', ctx.me), reposters)) do
  reply[#reply + 1] = not ctx.gone[followee] and followee or nil
end
return reply
