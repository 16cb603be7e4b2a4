-- @include feed/work, feed/tabs, feed/events, feed/users, feed/posts, feed/counts, feed/reactions

-- The event of a change to a post says in whose homes the post may show, since that cannot be asked once it is gone.
local PostEvents = {}

local MAX_REPOSTERS = 100

local function topic_refs(ctx, post, topics)
  if topics[1] and not Users.exists(ctx, post.author) then
    return Events.topic_buckets(ctx, Posts.topic_keys(ctx, post))
  end
  return Events.topic_refs(ctx, post.author, topics)
end

-- Emits an event with the fields that all of a post's have, and then the given names and values.
function PostEvents.emit(ctx, type, post, topics, ...)
  if ctx.events then
    local first = Posts.first_of(ctx, post) or post
    Events.emit(ctx, type, 'postId', post.id, 'authorId', post.author, 'replyTo', post.parent,
      'topicRefs', not post.parent and topic_refs(ctx, post, topics) or nil,
      'spaceId', first.space and first.space:match('^[^\t]*'), 'audience', not first.space and first.audience or nil, ...)
  end
end

-- For a post that is stored. An edit of the topics concerns the followers of the old ones and of the `new_topics`.
function PostEvents.changed(ctx, type, post, new_topics, ...)
  if not ctx.events then
    return
  end
  local topics, listed = Tabs.split(Posts.details(post).topics), '\t' .. post.topics .. '\t'
  for _, topic in ipairs(Tabs.split(new_topics)) do
    topics[#topics + 1] = not listed:find('\t' .. topic .. '\t', 1, true) and topic or nil
  end
  local count = Counts.stored(ctx, post).reposts + 0
  local reposters = count > 0 and redis.call('ZRANGE', Reactions.reactors_key(ctx, post, ''), 0, MAX_REPOSTERS - 1)
  PostEvents.emit(ctx, type, post, topics, 'reposts', count > 0 and count or nil, 'repostedBy', reposters or nil, ...)
  Work.spend(ctx, 20 + math.min(count, MAX_REPOSTERS))
end

return PostEvents
