#!lua
-- @effect once
-- @include time, feed/shard, feed/call, feed/events, feed/reactions, feed/reads/views, feed/reads/visibility
-- @include feed/inbox/alerts, feed/writes/reacting, feed/writes/records, feed/writes/reposts

-- Adds a repost. With several shards, enrol-reposter.lua has run before it.
--
-- Options  now, if it is given
-- Reply    ok or unchanged, the view | refused, rule | missing | elsewhere, reservation
local ctx, options = Call.open(KEYS, ARGV)
local early, post = Events.open(ctx, KEYS, ARGV), nil
if not early then
  early, post = Visibility.find_post(ctx)
end
if early then
  return early
elseif Reactions.time_of(ctx, post, '', ctx.me) then
  return Views.append(ctx, { 'unchanged' }, post)
elseif post.parent then
  return { 'refused', 'repost_reply' }
elseif not ctx.is_trusted and not Visibility.is_open(ctx, post) then
  return { 'refused', 'repost_closed' }
end

Events.emit(ctx, 'reposted', 'userId', ctx.me, 'postId', post.id, 'authorId', post.author)
Call.admit(ctx)
local time, generation = digits(options.now or Shard.now(ctx)), Records.generation_of(ctx, post)
Reacting.add(ctx, post, '', ctx.me, time)
Reposts.list(ctx, ctx.me, post.id, time)
Alerts.send(ctx, post.author, 'repost:' .. generation, time, post)
return Views.append(ctx, { 'ok' }, post)
