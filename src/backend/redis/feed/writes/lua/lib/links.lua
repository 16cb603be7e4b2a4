-- @include feed/context, feed/call, feed/inbox/alerts

-- A post's *links* are its parent, its topics as typed, and its mentions.

-- Those of these users who exist for `me`, and the generation of each with tabs between.
local function mentionable(visibility, users)
  local mentions, generations = {}, {}
  for _, user in ipairs(users) do
    local generation = not visibility.hides(user) and Call.generation_of(ctx, user)
    if generation then
      mentions[#mentions + 1], generations[#mentions + 1] = user, generation
    end
  end
  return mentions, table.concat(generations, '\t')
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
      Alerts.send(ctx, user, 'mention:' .. post.generation, time, post)
    end
  end
end
