#!lua
-- @effect once
-- @include time, feed/context, feed/call, feed/events, feed/reads/views, feed/reads/visibility, feed/inbox/alerts
-- @include feed/writes/generations, feed/writes/kinds, feed/writes/reacting

-- Adds a reaction.
--
-- ARGV  as in `Visibility.find_post`, then the kind's key, the time or '', and the kind's spelling (lib/kinds.lua)
-- Reply: ok or unchanged, the view | refused, rule | missing | elsewhere, reservation
local has_events = Events.open(ctx, KEYS, ARGV)
if has_events then
  return has_events
end
local MAX_KINDS = 64
local kind_key, time = ARGV[2], ARGV[3] ~= '' and ARGV[3] or digits(server_time())
local early, post = Visibility.find_post(Call.read(ctx, ARGV[1]))
if early then
  return early
end
local kind = kind_on(post.generation, kind_key, ARGV[4])
if has_mark(ctx.me, post.generation, kind) then
  return Views.append(ctx, { 'unchanged' }, post)
end
local other_kinds = 0
for other in pairs(post.generation and reaction_counts(post.generation) or {}) do
  other_kinds = other_kinds + (other == kind and 0 or 1)
end
if other_kinds >= MAX_KINDS then
  return { 'refused', 'kinds' }
end
local question = Alerts.ask(ctx, { post.author }, post)
if question then
  return question
end

Events.emit(ctx, 'reacted', 'userId', ctx.me, 'postId', post.id, 'authorId', post.author, 'kind', kind)
Call.admit(ctx)
add_mark(ctx.me, give_life(post), kind, time)
keep_spelling(post.generation, kind_key, kind)
Alerts.send(ctx, post.author, 'reaction:' .. post.generation, time, post)
return Views.append(ctx, { 'ok' }, post)
