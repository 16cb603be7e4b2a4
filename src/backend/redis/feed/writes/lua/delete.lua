#!lua flags=allow-oom
-- @effect once
-- @include feed/context, feed/call, feed/events, feed/reads/visibility, feed/writes/clearing, feed/writes/generations
-- @include feed/writes/post-events

-- Deletes a post of `me`'s. That may be a reply in a thread which `me` can no longer see.
--
-- ARGV  as in `Visibility.find_post`
-- Reply: ok | refused, rule | missing | elsewhere, reservation
local has_events = Events.open(ctx, KEYS, ARGV)
if has_events then
  return has_events
end
local early, post = Visibility.find_post(Call.read(ctx, ARGV[1]))
if not post or post.author ~= ctx.me then
  return early or { 'refused', 'not_own' }
end
announce_post('post.deleted', post.id, ctx.me)
-- The end of a generation also releases the id's reservation.
give_life(post)
remove_post(post.id)
return { 'ok' }
