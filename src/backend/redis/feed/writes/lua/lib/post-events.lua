-- @include feed/context, feed/events

-- The event of an edit or a deletion says in whose homes the post may show, since it cannot be asked once it is gone.
local MAX_REPOSTERS_IN_EVENT = 100

-- An edit that changes the topics concerns the followers of the old ones and of the `new_topics`.
local function announce_post(kind, id, author, new_topics)
  if not ctx.events then
    return
  end
  local post = redis.call('HMGET', key('post', id), 'links', 'life')
  local links = cjson.decode(post[1] or '{}')
  local topics = links.topics or {}
  local listed = '\t' .. table.concat(topics, '\t') .. '\t'
  for _, topic in ipairs(new_topics or {}) do
    topics[#topics + 1] = not listed:find('\t' .. topic .. '\t', 1, true) and topic or nil
  end
  local reposts = key('marked', (post[2] or '') .. '\t')
  local count = redis.call('ZCARD', reposts)
  Events.emit(ctx, kind, 'postId', id, 'authorId', author, 'replyTo', links.replyTo,
    'topicRefs', not links.replyTo and Events.topic_refs(ctx, author, topics) or nil,
    'reposts', count > 0 and count or nil, 'repostedBy', redis.call('ZRANGE', reposts, 0, MAX_REPOSTERS_IN_EVENT - 1))
end
