#!lua flags=allow-oom
-- @effect once
-- @include feed/call, feed/events, feed/reactions, feed/reads/views, feed/reads/visibility, feed/inbox/inbox
-- @include feed/writes/reacting, feed/writes/reposts

-- Takes a reaction or a repost back. The user stays in the notification of reactions while they hold another kind.
--
-- Options  key, of the kind, which is '' for a repost
-- Reply    ok or unchanged, the view if `me` may see the post | missing | elsewhere, reservation
local ctx, options = Call.open(KEYS, ARGV)
local early, post = Events.open(ctx, KEYS, ARGV), nil
if not early then
  early, post = Visibility.find_post(ctx)
end
local me, kind = ctx.me, post and Reactions.spelling(ctx, post, options.key)
if not post or not Reactions.time_of(ctx, post, kind, me) then
  return early or Views.append(ctx, { 'unchanged' }, post)
end

local is_repost = kind == ''
Events.emit(ctx, is_repost and 'unreposted' or 'unreacted', 'userId', me, 'postId', post.id, 'authorId', post.author,
  'kind', not is_repost and kind or nil)
Reacting.remove(ctx, post, kind, me)
if is_repost then
  Reposts.unlist(ctx, me, post.id)
  Inbox.take_out(ctx, post.author, 'repost:' .. post.generation, me)
elseif table.concat(Reactions.held(ctx, post, me)) == '' then
  Inbox.take_out(ctx, post.author, 'reaction:' .. post.generation, me)
end
return early and { 'ok' } or Views.append(ctx, { 'ok' }, post)
