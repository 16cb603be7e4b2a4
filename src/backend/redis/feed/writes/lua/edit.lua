#!lua
-- @effect once
-- @include time, feed/shard, feed/call, feed/events, feed/posts, feed/reads/views, feed/reads/visibility
-- @include feed/inbox/alerts, feed/inbox/inbox, feed/writes/listing, feed/writes/mentions, feed/writes/post-events
-- @include feed/writes/records, feed/spaces

-- Changes a post. A user who is newly mentioned is told, and one who no longer is loses the notification.
--
-- Options  setsData and setsBody; to set them, mentions, and topics and keys with tabs between
-- ARGV     data or '', body
-- Reply    ok or unchanged, the view for a viewer or else the post | refused, rule | missing | elsewhere, reservation
local ctx, options = Call.open(KEYS, ARGV)
local early, post = Events.open(ctx, KEYS, ARGV), nil
if not early then
  early, post = Visibility.find_post(ctx, options.mentions)
end
if early or not (ctx.is_trusted or post.author == ctx.me) then
  return early or { 'refused', 'not_own' }
end
local first = Posts.first_of(ctx, post)
if first and first.space and not ctx.is_trusted and not Spaces.is_member(ctx, first.space, ctx.me) then
  return { 'refused', 'not_member' }
end

local body_at = Posts.details(post).content:find('\1', 1, true) + 1
local data = options.setsData and ARGV[2] or post.content:sub(1, body_at - 2)
local body = options.setsBody and ARGV[3] or post.content:sub(body_at)
local content, topics, mentions = data .. '\1' .. body, options.topics or post.topics, post.mentions
if options.mentions then
  mentions = Mentions.of(ctx, options.mentions)
end
local added, dropped = Mentions.users(mentions, post.mentions), Mentions.users(post.mentions, mentions)
early = body == '' and (data == '' or data == 'null') and { 'refused', 'empty' } or Alerts.ask(ctx, added, post)
if early then
  return early
end

local is_changed = content ~= post.content or topics ~= post.topics or mentions ~= post.mentions
if is_changed then
  PostEvents.changed(ctx, 'post.updated', post, topics)
  Call.admit(ctx)
  if topics ~= post.topics then
    Listing.leave_topics(ctx, post)
    post.topics, post.keys = topics, options.keys
    Listing.join_topics(ctx, post)
  end
  post.content, post.mentions, post.edited_at = content, mentions, digits(Shard.now(ctx))
  if mentions and not post.generation then
    Records.start_generation(ctx, post)
  end
  Records.save(ctx, post)
  for _, user in ipairs(dropped) do
    Inbox.drop_group(ctx, user, 'mention:' .. post.generation)
  end
  Mentions.alert(ctx, added, post, post.edited_at)
end
local reply = { is_changed and 'ok' or 'unchanged' }
return ctx.is_trusted and Posts.append(ctx, reply, post) or Views.append(ctx, reply, post)
