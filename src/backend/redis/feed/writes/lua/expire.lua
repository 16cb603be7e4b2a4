#!lua flags=allow-oom
-- @effect once
-- @include time, feed/shard, feed/call, feed/posts, feed/writes/records

-- Sets the time that a post has left.
--
-- Options  ttl
-- Reply    ok | refused, rule | missing | elsewhere, reservation
local ctx, options = Call.open(KEYS, ARGV)
local post, absence = Posts.find(ctx, ctx.call.post, ctx.call.reservation)
if not post or post.parent then
  return absence or { 'refused', 'reply_ttl' }
end
post.expires_at = digits(Shard.now(ctx) + options.ttl)
Records.save(ctx, post)
return { 'ok' }
