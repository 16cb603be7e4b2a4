#!lua flags=allow-oom
-- @effect once
-- @include feed/call, feed/events, feed/reads/visibility, feed/writes/removal

-- Deletes a post. A viewer's own may be one that they can no longer see.
--
-- Reply  ok, '1' if it has left cleanup tasks | refused, rule | missing | elsewhere, reservation
local ctx = Call.open(KEYS, ARGV)
local early, post = Events.open(ctx, KEYS, ARGV), nil
if not early then
  early, post = Visibility.find_post(ctx)
end
if not post or not (ctx.is_trusted or post.author == ctx.me) then
  return early or { 'refused', 'not_own' }
end
Removal.remove(ctx, post, 'deleted')
return { 'ok', ctx.has_cleanup and '1' or '0' }
