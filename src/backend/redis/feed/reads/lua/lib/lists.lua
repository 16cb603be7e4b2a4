-- @include feed/shard, feed/posts, feed/spaces, feed/reads/reposters, feed/reads/sources, feed/reads/visibility

-- A *list* of posts is data, which says where its posts come from. Home, a profile, a topic, a space and the store's
-- own feed differ only in these fields, which `Filter` in lists.rs fills:
--
--   viewer            for whom it is, or nil for a visitor
--   author            a user whose posts are in it
--   topics, spaces    the keys of those whose posts are in it
--   hasFollowees      the posts of the viewer's followees are in it
--   hasSubscriptions  so are the viewer's topics and spaces
--   hasReposts        so are the followees' reposts, or in a list without followees the author's
--   appliesMutes
--   circle            with several shards, those whose reposts count, since only their own shards know who they are
--   circleBounds      an upper bound on the times of the reposts of each of those
--
-- A post can come by many timelines, and shows once over all pages. No cursor remembers what has shown. Instead each
-- post has one place in a list, which any page can work out, and its other entries are passed over.
local Lists = {}

local NONE = {}

local function set_of(members)
  local set = {}
  for _, member in ipairs(members) do
    set[member] = true
  end
  return set
end

-- A followed topic is stored as its key, a tab and its name.
local function topics_of(ctx, list)
  if list.hasSubscriptions and not list.topics then
    list.topics = redis.call('ZRANGE', Shard.key(ctx, 'topics', list.viewer), '0', '-1')
    for at, topic in ipairs(list.topics) do
      list.topics[at] = topic:match('[^\t]*')
    end
  end
  return list.topics or NONE
end

local function spaces_of(ctx, list)
  if list.hasSubscriptions and not list.spaces then
    list.spaces = redis.call('ZRANGE', Shard.key(ctx, 'memberships', list.viewer), '0', '-1')
  end
  return list.spaces or NONE
end

local function has_topic(ctx, list, topic_keys)
  list.topic_set = list.topic_set or set_of(topics_of(ctx, list))
  for _, topic in ipairs(topic_keys) do
    if list.topic_set[topic] then
      return true
    end
  end
  return false
end

local function has_author(ctx, list, author)
  return author == list.author or list.hasFollowees and Visibility.follows(Visibility.of(ctx, list.viewer), author)
end

local function has_space(ctx, list, space)
  return space and (list.hasSubscriptions and Spaces.is_member(ctx, space, list.viewer)
    or space == (list.spaces or NONE)[1])
end

-- Whether such a post would be in the list without any repost. It need not exist any more.
function Lists.comes_directly(ctx, list, author, topic_keys, space)
  return has_author(ctx, list, author) or has_space(ctx, list, space)
    or topic_keys[1] and has_topic(ctx, list, topic_keys)
end

function Lists.in_circle(list, user)
  list.circle_set = list.circle_set or set_of(list.circle)
  return list.circle_set[user]
end

local function first_reposters(ctx, list, post)
  local is_wanted = Lists.admitting(ctx, list)
  if not list.circle then
    return Reposters.among_followees(ctx, post, Shard.key(ctx, 'following', list.viewer), is_wanted)
  end
  list.circle_set = list.circle_set or set_of(list.circle)
  return Reposters.among(ctx, post, list.circle, list.circle_set, is_wanted)
end

-- Gives a post's time in the list and, if it comes by reposts alone, the first reposters. Nil if it is not in the list.
function Lists.place(ctx, list, post)
  local visibility = Visibility.of(ctx, list.viewer)
  if post.parent or not visibility.sees(post) or list.appliesMutes and visibility.mutes(post.author) then
    return nil
  elseif list.hasFollowees and visibility.followees[post.author] or has_author(ctx, list, post.author)
    or has_space(ctx, list, post.space)
    or topics_of(ctx, list)[1] and has_topic(ctx, list, Posts.topic_keys(ctx, post)) then
    return post.time + 0
  elseif list.hasReposts and post.generation then
    return first_reposters(ctx, list, post)
  end
end

-- Gives the `admits` of a source whose timelines are those of users, so that a page never wades through the posts of one
-- who is shunned. If they `are_followees`, no rule need ask that again.
function Lists.admitting(ctx, list, are_followees)
  local visibility, applies_mutes = Visibility.of(ctx, list.viewer), list.appliesMutes
  local followees = are_followees and visibility.followees or {}
  return function(user)
    followees[user] = true
    return not (visibility.hides(user) or applies_mutes and visibility.mutes(user))
  end
end

local function timelines_of(shard, list, kind, users)
  local source = Sources.timelines(shard, shard.root .. kind, users)
  source.admits = Lists.admitting(shard, list)
  return source
end

function Lists.circle_source(shard, list)
  local source = timelines_of(shard, list, 'reposts:', list.circle)
  source.bounds, source.index = list.circleBounds, shard.root .. 'reposted'
  return source
end

-- All the list's sources in these shards but its followees (lib/followees.lua).
function Lists.sources(ctx, list)
  local sources, topics, spaces = {}, topics_of(ctx, list), spaces_of(ctx, list)
  for _, shard in ipairs(ctx.shards) do
    local root = shard.root
    sources[#sources + 1] = list.author and timelines_of(shard, list, 'posts:', { list.author })
    sources[#sources + 1] = topics[1] and Sources.timelines(shard, root .. 'topic:', topics)
    sources[#sources + 1] = spaces[1] and Sources.indexed(shard, root .. 'space-posts:', spaces, root .. 'space-newest')
    sources[#sources + 1] = list.circle and not list.hasFollowees and Lists.circle_source(shard, list) or nil
  end
  return sources
end

return Lists
