#!lua
-- @effect once
-- @include time, feed/context, feed/call, feed/events, feed/users, feed/reads/views, feed/reads/visibility
-- @include feed/inbox/alerts, feed/writes/generations, feed/writes/reacting

-- Adds a repost. With several shards, enrol-reposter.lua has run before it.
--
-- ARGV  as in `Visibility.find_post`, then the time or ''
-- Reply: ok or unchanged, the view | refused, rule | missing | elsewhere, reservation
local has_events = Events.open(ctx, KEYS, ARGV)
if has_events then
  return has_events
end
local time = ARGV[2] ~= '' and ARGV[2] or digits(server_time())
local early, post = Visibility.find_post(Call.read(ctx, ARGV[1]))
if early then
  return early
elseif has_mark(ctx.me, post.generation, '') then
  return Views.append(ctx, { 'unchanged' }, post)
elseif post.parent then
  return { 'refused', 'repost_reply' }
elseif not ctx.is_trusted and Users.read(ctx, post.author).is_private then
  return { 'refused', 'repost_private' }
end

Events.emit(ctx, 'reposted', 'userId', ctx.me, 'postId', post.id, 'authorId', post.author)
Call.admit(ctx)
add_mark(ctx.me, give_life(post), '', time)
redis.call('ZADD', key('reposts', ctx.me), time, post.id)
redis.call('ZADD', reposted, 'GT', time, ctx.me)
Alerts.send(ctx, post.author, 'repost:' .. post.generation, time, post)
return Views.append(ctx, { 'ok' }, post)
