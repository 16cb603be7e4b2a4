#!lua
-- @effect repeatable
-- @include feed/context, feed/tabs, feed/call, feed/events, feed/posts, feed/reads/visibility, feed/inbox/alerts

-- With several shards, comes before publish.lua, whose own steps cannot ask (lib/call.lua). Admits the author and
-- those who are mentioned to the shard of the thread, and asks who may see a reply (lib/privacy.lua).
--
-- ARGV  as in `Visibility.find_post`, for the parent or with '' for a first post; then the mentions
-- Reply: ok, the author of the thread's first post | missing | elsewhere, reservation
local has_events = Events.open(ctx, KEYS, ARGV)
if has_events then
  return has_events
end
local mentions = Tabs.split(ARGV[2])
local early, post
if not Call.read(ctx, ARGV[1]).call.post then
  early = Call.begin(Call.read(ctx, ARGV[1]), mentions)
else
  early, post = Visibility.find_post(Call.read(ctx, ARGV[1]), mentions)
end
if early then
  return early
end
Call.admit(ctx)
if not post then
  return { 'ok', ctx.me }
end
local reply = { author = ctx.me, parent = post.id, parent_generation = post.generation }
return Alerts.ask(ctx, { post.author, unpack(mentions) }, reply) or { 'ok', Posts.first_of(ctx, post).author }
