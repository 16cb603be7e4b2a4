#!lua
-- @effect once
-- @include time, feed/shard, feed/fields, feed/edits, feed/viewer/call, feed/viewer/sight, feed/viewer/on-post
-- @include feed/viewer/alerts, feed/viewer/inbox, feed/viewer/links, feed/viewer/lists, feed/viewer/lives
-- @include feed/viewer/views

-- Changes a post of `me`'s. A user who is newly mentioned is told, and one who no longer is loses the notification.
--
-- ARGV  as in lib/on-post.lua; '1' to set the topics, those as typed, their keys; '1' to set the mentions, those;
--       then the changes to body and data (lib/edits.lua)
-- Reply: ok or unchanged or empty, the view | refused, rule | missing | elsewhere, reservation
local sets_topics, typed, topic_keys, sets_mentions, named = unpack(ARGV, 4)
local early, post, sight = begin_on_post(split(named))
if early or post.author ~= me then
  return early or { 'refused', 'not_own' }
end

local hash = key('post', post.id)
local stored = redis.call('HMGET', hash, 'links', 'mentionLives')
local links, old_lives = cjson.decode(stored[1] or '{}'), stored[2] or ''
local old_topics, old_mentions = links.topics or {}, links.mentions or {}
local topics, mentions, lives = sets_topics == '1' and split(typed) or old_topics, old_mentions, old_lives
if sets_mentions == '1' then
  mentions, lives = mentionable(sight, split(named))
end
local changes_topics = table.concat(topics, '\t') ~= table.concat(old_topics, '\t')
local changes_links = changes_topics or lives ~= old_lives

-- The users whose life is not among `other_lives`. An id alone would not tell a user from an earlier one who had it.
local function mentioned_only_in(users, own_lives, other_lives)
  local found = {}
  for at, life in ipairs(split(own_lives)) do
    found[#found + 1] = not ('\t' .. other_lives .. '\t'):find('\t' .. life .. '\t', 1, true) and users[at] or nil
  end
  return found
end

local added = mentioned_only_in(mentions, lives, old_lives)
local question = ask_before_alerts(added, post)
if question then
  return question
end
local sets_body, body, sets_data, data = unpack(ARGV, 9)
local status = edit_post(post.id, me, sets_body, body, sets_data, data, changes_links and topics)
if status ~= 'ok' or not changes_links then
  return append_view({ status }, sight, post)
end

admit()
local record = key('life', give_life(post))
put_field(hash, 'links', encode_links(post.parent, topics, mentions))
put_field(hash, 'mentionLives', lives)
redis.call('HSET', record, 'mentions', table.concat(mentions, '\t'))
if changes_topics and not post.parent then
  for _, topic in ipairs(split(redis.call('HGET', record, 'topics'))) do
    redis.call('ZREM', key('topic', topic), post.id)
  end
  join_topics(post, split(topic_keys))
  redis.call('HSET', record, 'topics', topic_keys)
end
for _, user in ipairs(mentioned_only_in(old_mentions, old_lives, lives)) do
  drop_group(user, 'mention:' .. post.life)
end
alert_mentioned(added, digits(server_time()), post, post.parent and parent_of(post))
return append_view({ 'ok' }, sight, post)
