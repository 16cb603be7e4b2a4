#!lua
-- @effect once
-- @include time, feed/context, feed/tabs, feed/call, feed/events, feed/posts, feed/reads/views, feed/reads/visibility
-- @include feed/inbox/alerts, feed/writes/clearing, feed/writes/generations, feed/writes/intents, feed/writes/links
-- @include feed/writes/new-post, feed/writes/post-hashes

-- Stores a viewer's post, in the shard of its thread. That is the shard of the first post's author, the `owner`.
--
-- ARGV  step (lib/intents.lua), token, the call (lib/call.lua), owner, id, body; then, each or '': data, time,
--       ttl in ms, an import's times of editing and of expiry, the parent's id, topics as typed, their keys, mentions
-- Reply: ok, the view | missing, for the parent | refused, rule | no_user, id
--        | taken | elsewhere, reservation | prepared | again
local has_events = Events.open(ctx, KEYS, ARGV)
if has_events then
  return has_events
end
local MAX_DEPTH = 32
local step, token, call, owner, id, body, data, time, ttl, edited, expires = unpack(ARGV)
local reply_to, topics, topic_keys, named = unpack(ARGV, 12)

local refusal = Call.begin(Call.read(ctx, call))
local visibility, parent = Visibility.of(ctx, ctx.me), reply_to ~= '' and Posts.read(ctx, reply_to)
local depth = parent and 1 + (parent.generation and redis.call('HGET', key('life', parent.generation), 'depth') or 0)
refusal = refusal or reply_to ~= '' and not visibility.sees(parent) and { 'missing' }
  or parent and depth > MAX_DEPTH and { 'refused', 'depth' }
local early = pass_gate(step, owner, token, refusal)
if early then
  return early
end
if step == 'whole' then
  local holder, reply = find_post(id, '')
  if holder or reply[1] == 'elsewhere' then
    return holder and { 'taken' } or reply
  end
end

local mentions, mention_lives = mentionable(visibility, Tabs.split(named))
time, topics = time ~= '' and time or digits(server_time()), Tabs.split(topics)
local parent_id = parent and parent.id or nil
if not ctx.is_trusted then
  Events.emit(ctx, parent and 'replied' or 'post.published', 'postId', id, 'authorId', ctx.me, 'createdAt', tonumber(time),
    'replyTo', parent_id, 'topicRefs', not parent and Events.topic_refs(ctx, ctx.me, topics) or nil, 'mentions', mentions)
end
Call.admit(ctx)

-- What a deleted user or a deleted thread has left may still lie under this id.
remove_post(id)
local hash, post = key('post', id), { id = id, author = ctx.me, time = time }
local function set(field, value)
  if value ~= '' then
    redis.call('HSET', hash, field, value)
  end
end
write_post(hash, ctx.me, time, body, data, edited, step == 'commit' and owner .. ' ' .. token)
set('mentionLives', mention_lives)
set('links', encode_links(parent_id, topics, mentions))

if parent then
  -- The parent's generation comes first, so that a thread sorts from the top down.
  post.parent, post.parent_generation = parent.id, give_life(parent)
  set('parent', parent.id .. '\t' .. parent.generation)
  give_life(post, 'mentions', named, 'parent', parent.generation, 'parentAuthor', parent.author, 'depth', depth)
  local siblings, entry = key('replies', parent.generation), parent.generation .. '\t' .. post.generation
  redis.call('ZADD', siblings, time, id)
  redis.call('HSET', key('life', parent.generation), 'replies', redis.call('ZCARD', siblings))
  redis.call('ZADD', key('replied', ctx.me), 0, entry)
  redis.call('ZADD', root .. 'replied', 0, entry)
  -- An expired post of the same author and id may not have been cleared yet.
  unlist(ctx.me, { id })
  Alerts.send(ctx, parent.author, 'reply:' .. post.generation, time, post)
else
  redis.call('ZADD', key('posts', ctx.me), time, id)
  redis.call('ZADD', newest, 'GT', time, ctx.me)
  join_topics(post, Tabs.split(topic_keys))
  if topics[1] or mentions[1] then
    give_life(post, 'mentions', named, 'topics', topic_keys)
  end
end
alert_mentioned(mentions, time, post, parent)
if ttl ~= '' then
  local now = server_time()
  redis.call('PEXPIREAT', hash, digits(expires ~= '' and math.max(expires, now + 1) or now + ttl))
  track_expiry(id)
end
return Views.append(ctx, { 'ok' }, post)
