#!lua flags=allow-oom
-- @effect once
-- @include feed/call, feed/events, feed/reads/visibility, feed/inbox/changes, feed/writes/listing
-- @include feed/writes/post-events, feed/writes/records

-- Hides a post, or brings it back. What is beneath it follows by the rules of visibility.
--
-- Options  isOn
-- Reply    ok | unchanged | refused, rule | missing | elsewhere, reservation
local ctx, options = Call.open(KEYS, ARGV)
local early, post = Events.open(ctx, KEYS, ARGV), nil
if not early then
  early, post = Visibility.find_post(ctx)
end
local hider = options.isOn and (ctx.is_trusted and 'store' or 'viewer') or nil
early = early or not (ctx.is_trusted or Visibility.may_unhide(ctx, ctx.me, post)) and { 'refused', 'not_moderator' }
  or post.hidden == hider and { 'unchanged' }
if early then
  return early
end

PostEvents.changed(ctx, hider and 'post.hidden' or 'post.unhidden', post, nil, 'userId', ctx.me)
if post.parent then
  Listing.count(ctx, post, -1)
end
post.hidden = hider
if post.parent then
  Listing.count(ctx, post, 1)
end
Records.save(ctx, post)
Changes.note(ctx, post.author)
return { 'ok' }
