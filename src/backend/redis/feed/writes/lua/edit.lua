#!lua
-- @effect once
-- @include time, feed/context, feed/tabs, feed/call, feed/events, feed/posts, feed/reads/views, feed/reads/visibility
-- @include feed/inbox/alerts, feed/inbox/inbox, feed/writes/edits, feed/writes/fields, feed/writes/generations
-- @include feed/writes/links

-- Changes a post of `me`'s. A user who is newly mentioned is told, and one who no longer is loses the notification.
--
-- ARGV  as in `Visibility.find_post`; '1' to set the topics, those as typed, their keys; '1' to set the mentions, those;
--       then the changes to body and data (lib/edits.lua)
-- Reply: ok or unchanged or empty, the view | refused, rule | missing | elsewhere, reservation
local has_events = Events.open(ctx, KEYS, ARGV)
if has_events then
  return has_events
end
local sets_topics, typed, topic_keys, sets_mentions, named = unpack(ARGV, 2)
local early, post = Visibility.find_post(Call.read(ctx, ARGV[1]), Tabs.split(named))
local visibility = Visibility.of(ctx, ctx.me)
if early or post.author ~= ctx.me then
  return early or { 'refused', 'not_own' }
end

local hash = key('post', post.id)
local stored = redis.call('HMGET', hash, 'links', 'mentionLives')
local links, old_lives = cjson.decode(stored[1] or '{}'), stored[2] or ''
local old_topics, old_mentions = links.topics or {}, links.mentions or {}
local topics, mentions, generations = sets_topics == '1' and Tabs.split(typed) or old_topics, old_mentions, old_lives
if sets_mentions == '1' then
  mentions, generations = mentionable(visibility, Tabs.split(named))
end
local changes_topics = table.concat(topics, '\t') ~= table.concat(old_topics, '\t')
local changes_links = changes_topics or generations ~= old_lives

-- The users whose generation is not among `other_lives`. An id alone would not tell a user from an earlier one who had it.
local function mentioned_only_in(users, own_lives, other_lives)
  local found = {}
  for at, generation in ipairs(Tabs.split(own_lives)) do
    found[#found + 1] = not ('\t' .. other_lives .. '\t'):find('\t' .. generation .. '\t', 1, true) and users[at] or nil
  end
  return found
end

local added = mentioned_only_in(mentions, generations, old_lives)
local question = Alerts.ask(ctx, added, post)
if question then
  return question
end
local sets_body, body, sets_data, data = unpack(ARGV, 7)
local status = edit_post(post.id, ctx.me, sets_body, body, sets_data, data, changes_links and topics)
if status ~= 'ok' or not changes_links then
  return Views.append(ctx, { status }, post)
end

Call.admit(ctx)
local record = key('life', give_life(post))
put_field(hash, 'links', encode_links(post.parent, topics, mentions))
put_field(hash, 'mentionLives', generations)
redis.call('HSET', record, 'mentions', table.concat(mentions, '\t'))
if changes_topics and not post.parent then
  for _, topic in ipairs(Tabs.split(redis.call('HGET', record, 'topics'))) do
    redis.call('ZREM', key('topic', topic), post.id)
  end
  join_topics(post, Tabs.split(topic_keys))
  redis.call('HSET', record, 'topics', topic_keys)
end
for _, user in ipairs(mentioned_only_in(old_mentions, old_lives, generations)) do
  Inbox.drop_group(ctx, user, 'mention:' .. post.generation)
end
alert_mentioned(added, digits(server_time()), post, post.parent and Posts.parent_of(ctx, post))
return Views.append(ctx, { 'ok' }, post)
