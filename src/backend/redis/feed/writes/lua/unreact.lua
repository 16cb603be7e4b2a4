#!lua flags=allow-oom
-- @effect once
-- @include feed/context, feed/call, feed/events, feed/reactions, feed/reads/views, feed/reads/visibility
-- @include feed/inbox/inbox, feed/writes/kinds, feed/writes/reacting

-- Takes a reaction back. The user stays in the post's notification while they hold another kind.
--
-- ARGV  as in `Visibility.find_post`, then the kind's key
-- Reply: ok or unchanged, the view if `me` may see the post | missing | elsewhere, reservation
local has_events = Events.open(ctx, KEYS, ARGV)
if has_events then
  return has_events
end
local early, post = Visibility.find_post(Call.read(ctx, ARGV[1]))
if not post then
  return early
end
local kind = kind_on(post.generation, ARGV[2])
if not has_mark(ctx.me, post.generation, kind) then
  return early or Views.append(ctx, { 'unchanged' }, post)
end

Events.emit(ctx, 'unreacted', 'userId', ctx.me, 'postId', post.id, 'authorId', post.author, 'kind', kind)
remove_mark(ctx.me, post.generation, kind)
if #Reactions.held(ctx, post, ctx.me) == (has_mark(ctx.me, post.generation, '') and 1 or 0) then
  Inbox.take_out(ctx, post.author, 'reaction:' .. post.generation, ctx.me)
end
return early and { 'ok' } or Views.append(ctx, { 'ok' }, post)
