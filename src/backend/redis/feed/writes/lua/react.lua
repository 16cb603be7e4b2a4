#!lua
-- @effect once
-- @include time, feed/shard, feed/call, feed/events, feed/reactions, feed/reads/views, feed/reads/visibility
-- @include feed/inbox/alerts, feed/writes/reacting, feed/writes/records

-- Adds a reaction.
--
-- Options  key and spelling, of the kind; now, if it is given
-- Reply    ok or unchanged, the view | refused, rule | missing | elsewhere, reservation
local MAX_KINDS = 64
local ctx, options = Call.open(KEYS, ARGV)
local early, post = Events.open(ctx, KEYS, ARGV), nil
if not early then
  early, post = Visibility.find_post(ctx)
end
if early then
  return early
end

local me, kind = ctx.me, Reacting.choose_spelling(ctx, post, options.key, options.spelling)
if not Reactions.tally(ctx, post)[kind] then
  early = #Reactions.kinds(ctx, post) >= MAX_KINDS and { 'refused', 'kinds' }
elseif Reactions.time_of(ctx, post, kind, me) then
  return Views.append(ctx, { 'unchanged' }, post)
end
early = early or Alerts.ask(ctx, { post.author }, post)
if early then
  return early
end

Events.emit(ctx, 'reacted', 'userId', me, 'postId', post.id, 'authorId', post.author, 'kind', kind)
Call.admit(ctx)
local time, generation = digits(options.now or Shard.now(ctx)), Records.generation_of(ctx, post)
Reacting.add(ctx, post, kind, me, time)
Reacting.keep_spelling(ctx, post, options.key, kind)
Alerts.send(ctx, post.author, 'reaction:' .. generation, time, post)
return Views.append(ctx, { 'ok' }, post)
