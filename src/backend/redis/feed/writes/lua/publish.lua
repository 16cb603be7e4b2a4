#!lua
-- @effect once
-- @include time, feed/shard, feed/tabs, feed/call, feed/events, feed/posts, feed/reads/views, feed/reads/visibility
-- @include feed/inbox/alerts, feed/writes/intents, feed/writes/listing, feed/writes/mentions, feed/writes/post-events
-- @include feed/writes/records, feed/writes/removal

-- Stores a post of `me`'s, in the shard of its thread.
--
-- Options  those of lib/intents.lua; id; and if they apply: now, ttl, editedAt, expiresAt, replyTo, mentions, and
--          topics and keys, with tabs between
-- ARGV     data or '', body
-- Reply    ok, the view for a viewer or else the post | missing or elsewhere, for the parent | refused, rule
--          | no_user, id | taken | reserved, reservation | prepared, owner | again
local MAX_DEPTH = 32
local ctx, options = Call.open(KEYS, ARGV)
local me, id, named = ctx.me, options.id, options.mentions or {}
local post = { id = id, author = me, topics = options.topics, keys = options.keys, content = ARGV[2] .. '\1' .. ARGV[3] }

local function depth_below(above)
  return above.parent and 1 + depth_below(Posts.parent_of(ctx, above)) or 1
end

local early, parent = Events.open(ctx, KEYS, ARGV), nil
if not early and options.replyTo then
  local call = ctx.call
  call.post = options.replyTo
  early, parent = Visibility.find_post(ctx, named)
  if not early then
    post.parent, post.parent_generation, post.parent_author = parent.id, parent.generation, parent.author
    early = depth_below(parent) > MAX_DEPTH and { 'refused', 'depth' }
      or Alerts.ask(ctx, { parent.author, unpack(named) }, { author = me, parent = parent.id, parent_generation = parent.generation })
  end
else
  early = early or Call.begin(ctx, named)
end
if not early then
  Call.admit(ctx)
end
early = Intents.gate(ctx, options, not early and parent and Posts.first_of(ctx, parent).author or me, early)
if early then
  return early
elseif options.owner then
  post.reservation = options.owner .. ' ' .. options.token
else
  local holder, absence = Posts.find(ctx, id, '')
  if holder or absence[2] then
    return holder and { 'taken' } or { 'reserved', absence[2] }
  end
end

Removal.free(ctx, id)
local time = options.now or Shard.now(ctx)
post.time, post.mentions = digits(time), named[1] and Mentions.of(ctx, named)
post.edited_at = options.editedAt and digits(options.editedAt)
post.expires_at = options.ttl and digits(math.max(options.expiresAt or Shard.now(ctx) + options.ttl, Shard.now(ctx) + 1))
local mentioned = post.mentions and Posts.mentions(ctx, post) or {}
PostEvents.emit(ctx, parent and 'replied' or 'post.published', post, ctx.events and Tabs.split(post.topics),
  'createdAt', time, 'mentions', mentioned)

if parent then
  -- The parent's generation comes first, so that a thread sorts from the top down.
  post.parent_generation = Records.generation_of(ctx, parent)
end
if parent or post.mentions then
  Records.start_generation(ctx, post)
end
Records.save(ctx, post)
Listing.add(ctx, { post })
if parent then
  Alerts.send(ctx, parent.author, 'reply:' .. post.generation, post.time, post)
end
Mentions.alert(ctx, mentioned, post, post.time)
return ctx.is_trusted and Posts.append(ctx, { 'ok' }, post) or Views.append(ctx, { 'ok' }, post)
