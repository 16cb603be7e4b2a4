#!lua
-- @effect once
-- @include time, feed/shard, feed/tabs, feed/call, feed/events, feed/users, feed/posts, feed/spaces, feed/reads/views
-- @include feed/reads/visibility, feed/inbox/alerts, feed/writes/intents, feed/writes/listing, feed/writes/mentions
-- @include feed/writes/post-events, feed/writes/records, feed/writes/removal

-- Stores a post of `me`'s, in the shard of its thread.
--
-- Options  those of lib/intents.lua; id; and if they apply: now, ttl, replyTo, mentions, topics and keys with tabs between,
--          audience ('public' or 'followers') or spaceId, and from an import isImport, editedAt, expiresAt and hiddenBy
-- ARGV     data or '', body
-- Reply    ok, the view for a viewer or else the post | missing or elsewhere, for the parent | refused, rule
--          | no_user, id | no_space, id | taken | reserved, reservation | prepared, owner | again
local MAX_DEPTH = 32
local ctx, options = Call.open(KEYS, ARGV)
local me, id, named = ctx.me, options.id, options.mentions or {}
local post = { id = id, author = me, topics = options.topics, keys = options.keys, content = ARGV[2] .. '\1' .. ARGV[3] }

local function depth_below(above)
  return above.parent and 1 + depth_below(Posts.parent_of(ctx, above)) or 1
end

local function refuse_outsider(space)
  return space and not ctx.is_trusted and not Spaces.is_member(ctx, space, me) and { 'refused', 'not_member' }
end

-- Each of these two gives the reply to send, if the post cannot be placed.
local parent
local function place_in_thread()
  local call, early = ctx.call, nil
  call.post = options.replyTo
  early, parent = Visibility.find_post(ctx, named)
  if early then
    return early
  end
  post.parent, post.parent_generation, post.parent_author = parent.id, parent.generation, parent.author
  return refuse_outsider(Posts.first_of(ctx, parent).space) or depth_below(parent) > MAX_DEPTH and { 'refused', 'depth' }
    or Alerts.ask(ctx, { parent.author, unpack(named) }, post)
end

local function choose_audience()
  local space_id = options.spaceId
  if space_id then
    local space = (ctx.is_trusted and Spaces.read or Visibility.find_space)(ctx, space_id)
    post.audience, post.space = 'space', space and space.key
    return not space and { 'no_space', space_id } or refuse_outsider(space.key)
  end
  -- An import has each post's audience as it was, whatever has become of its author since.
  local is_private = not options.isImport and Users.read(ctx, me).is_private
  post.audience = (is_private or options.audience == 'followers') and 'followers' or nil
  return is_private and options.audience == 'public' and { 'refused', 'public_of_private' }
end

local early = Events.open(ctx, KEYS, ARGV)
if options.replyTo then
  early = early or place_in_thread()
else
  early = early or Call.begin(ctx, named) or choose_audience()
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
post.edited_at, post.hidden = options.editedAt and digits(options.editedAt), options.hiddenBy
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
Listing.add(ctx, post)
if parent then
  Alerts.send(ctx, parent.author, 'reply:' .. post.generation, post.time, post)
end
Mentions.alert(ctx, mentioned, post, post.time)
return ctx.is_trusted and Posts.append(ctx, { 'ok' }, post) or Views.append(ctx, { 'ok' }, post)
