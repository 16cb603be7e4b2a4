#!lua
-- @effect once
-- @include time, feed/shard, feed/intents, feed/posts, feed/new-post, feed/clearing, feed/viewer/announce
-- @include feed/viewer/call, feed/viewer/sight, feed/viewer/alerts, feed/viewer/lists, feed/viewer/lives
-- @include feed/viewer/links, feed/viewer/views, feed/topic-refs

-- Stores a viewer's post, in the shard of its thread. That is the shard of the first post's author, the `owner`.
--
-- ARGV  step (lib/intents.lua), token, the call (lib/call.lua), owner, id, body; then, each or '': data, time,
--       ttl in ms, an import's times of editing and of expiry, the parent's id, topics as typed, their keys, mentions
-- Reply: ok, the view | missing, for the parent | refused, rule | no_user, id
--        | taken | elsewhere, reservation | prepared | again
local MAX_DEPTH = 32
local step, token, call, owner, id, body, data, time, ttl, edited, expires = unpack(ARGV)
local reply_to, topics, topic_keys, named = unpack(ARGV, 12)

local refusal = begin(call)
local sight, parent = sight_of(me), reply_to ~= '' and post_at(reply_to)
local depth = parent and 1 + (parent.life and redis.call('HGET', key('life', parent.life), 'depth') or 0)
refusal = refusal or reply_to ~= '' and not sight.sees(parent) and { 'missing' }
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

local mentions, mention_lives = mentionable(sight, split(named))
time, topics = time ~= '' and time or digits(server_time()), split(topics)
local parent_id = parent and parent.id or nil
if not is_trusted then
  announce(parent and 'replied' or 'post.published', 'postId', id, 'authorId', me, 'createdAt', tonumber(time),
    'replyTo', parent_id, 'topicRefs', not parent and topic_refs(me, topics) or nil, 'mentions', mentions)
end
admit()

-- What a deleted user or a deleted thread has left may still lie under this id.
remove_post(id)
local hash, post = key('post', id), { id = id, author = me, time = time }
local function set(field, value)
  if value ~= '' then
    redis.call('HSET', hash, field, value)
  end
end
write_post(hash, me, time, body, data, edited, step == 'commit' and owner .. ' ' .. token)
set('mentionLives', mention_lives)
set('links', encode_links(parent_id, topics, mentions))

if parent then
  -- The parent's life comes first, so that a thread sorts from the top down.
  post.parent, post.parent_life = parent.id, give_life(parent)
  set('parent', parent.id .. '\t' .. parent.life)
  give_life(post, 'mentions', named, 'parent', parent.life, 'parentAuthor', parent.author, 'depth', depth)
  local siblings, entry = key('replies', parent.life), parent.life .. '\t' .. post.life
  redis.call('ZADD', siblings, time, id)
  redis.call('HSET', key('life', parent.life), 'replies', redis.call('ZCARD', siblings))
  redis.call('ZADD', key('replied', me), 0, entry)
  redis.call('ZADD', root .. 'replied', 0, entry)
  -- An expired post of the same author and id may not have been cleared yet.
  unlist(me, { id })
  alert(parent.author, 'reply:' .. post.life, time, post)
else
  redis.call('ZADD', key('posts', me), time, id)
  redis.call('ZADD', newest, 'GT', time, me)
  join_topics(post, split(topic_keys))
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
return append_view({ 'ok' }, sight, post)
