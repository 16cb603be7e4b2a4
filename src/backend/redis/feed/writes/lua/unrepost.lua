#!lua flags=allow-oom
-- @effect once
-- @include feed/context, feed/call, feed/events, feed/reads/views, feed/reads/visibility, feed/inbox/inbox
-- @include feed/writes/reacting

-- Takes a repost back.
--
-- ARGV  as in `Visibility.find_post`
-- Reply: ok or unchanged, the view if `me` may see the post | missing | elsewhere, reservation
local has_events = Events.open(ctx, KEYS, ARGV)
if has_events then
  return has_events
end
local early, post = Visibility.find_post(Call.read(ctx, ARGV[1]))
if not post then
  return early
elseif not has_mark(ctx.me, post.generation, '') then
  return early or Views.append(ctx, { 'unchanged' }, post)
end

Events.emit(ctx, 'unreposted', 'userId', ctx.me, 'postId', post.id, 'authorId', post.author)
remove_mark(ctx.me, post.generation, '')
unlist_repost(ctx.me, post.id)
Inbox.take_out(ctx, post.author, 'repost:' .. post.generation, ctx.me)
return early and { 'ok' } or Views.append(ctx, { 'ok' }, post)
