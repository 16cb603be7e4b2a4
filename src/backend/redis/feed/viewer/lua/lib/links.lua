-- @include feed/shard, feed/viewer/call, feed/viewer/alerts

-- A post's *links* are its parent, its topics as typed, and its mentions.

-- Those of these users who exist for `me`, and the life of each with tabs between.
local function mentionable(sight, users)
  local mentions, lives = {}, {}
  for _, user in ipairs(users) do
    local life = not sight.hides(user) and life_of(user)
    if life then
      mentions[#mentions + 1], lives[#mentions + 1] = user, life
    end
  end
  return mentions, table.concat(lives, '\t')
end

-- As the post's hash has them, which is '' for none.
local function encode_links(reply_to, topics, mentions)
  local links = { replyTo = reply_to, topics = topics[1] and topics, mentions = mentions[1] and mentions }
  return next(links) and cjson.encode(links) or ''
end

local function join_topics(post, topic_keys)
  for _, topic in ipairs(topic_keys) do
    redis.call('ZADD', key('topic', topic), post.time, post.id)
  end
end

-- The parent's author has been told of the post as a reply.
local function alert_mentioned(users, time, post, parent)
  for _, user in ipairs(users) do
    if not parent or user ~= parent.author then
      alert(user, 'mention:' .. post.life, time, post)
    end
  end
end
