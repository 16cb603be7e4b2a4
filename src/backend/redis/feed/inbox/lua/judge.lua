#!lua flags=no-writes
-- @effect repeatable
-- @include feed/work, feed/tabs, feed/call, feed/users, feed/posts, feed/reactions, feed/relationships, feed/spaces
-- @include feed/reads/visibility, feed/reads/home, feed/reads/lists, feed/reads/views

-- Says what an event about a first post means for some viewers' homes as they are now. Runs in the post's shard.
--
-- Options: `news` (feed/events.rs); `viewers`; with several shards `circles`, for each viewer the followees who may have
--          reposted the post, with tabs between
-- Reply: ok; for each viewer whom it has come to, '' or the index of their item; then each item's type, and its view
--        unless that is `deleted`
local ctx, options = Call.open(KEYS, ARGV)
local early = Call.begin(ctx)
if early then
  return early
end
local news = options.news
local event, author = news.kind, news.authorId
local post = Posts.read(ctx, news.postId)
post = post and post.author == author and (news.createdAt == '' or news.createdAt == post.time) and post
local space = news.spaceId ~= '' and Spaces.read(ctx, news.spaceId)

-- What the rules need to know of a post that has just been deleted or hidden.
local as_it_was = {
  id = news.postId,
  author = author,
  audience = news.spaceId ~= '' and 'space' or news.isForFollowers and 'followers' or nil,
  space = news.spaceId ~= '' and (space and space.key or '') or nil,
}

local function came_by_repost(viewer, circle)
  for _, user in ipairs(news.reposters) do
    local is_followed = circle and ('\t' .. circle .. '\t'):find('\t' .. user .. '\t', 1, true)
    if (is_followed or Relationships.follows(ctx, viewer, user)) and not Visibility.of(ctx, viewer).mutes(user) then
      return true
    end
    Work.spend(ctx, 2)
  end
  return false
end

-- Whether a post that is not in this home was there before the event.
local function has_left(viewer, home, circle)
  local visibility = Visibility.of(ctx, viewer)
  -- The event of an edit also has the topics that it took away.
  local came_directly = event ~= 'unreposted'
    and Lists.comes_directly(ctx, home, author, news.topicKeys, as_it_was.space)
  if visibility.mutes(author) then
    return false
  elseif event == 'post.updated' then
    return came_directly and visibility.sees(post)
  end
  local could_see = news.isAuthorDeleted
    or Users.exists(ctx, author) and visibility.sees(event == 'unreposted' and post or as_it_was)
  return could_see and (came_directly or news.isReachPartial or came_by_repost(viewer, circle))
end

-- Gives the type of the viewer's item, if they get one, and the reposters through whom the post comes.
local function judge(viewer, circle)
  local home, place, through = Home.of(ctx, viewer, circle and Tabs.split(circle)), nil, nil
  if post and event ~= 'post.deleted' then
    place, through = Lists.place(ctx, home, post)
  end
  through = through and through[1] and through
  if event == 'post.published' then
    return place and not through and 'post'
  elseif event == 'reposted' then
    return through and through[1] == news.reposters[1] and 'post', through
  elseif event == 'post.unhidden' then
    return place and (viewer == author and 'updated' or 'post'), through
  elseif place then
    return event ~= 'unreposted' and 'updated', through
  end
  return has_left(viewer, home, circle) and 'deleted'
end

local mentions = post and Posts.mentions(ctx, post) or {}

-- Viewers who agree in this get the same item, which is sent once.
local function signature(viewer, type, through)
  local parts = { type, table.concat(through or {}, '\t'), #Reactions.held(ctx, post, viewer) > 0 and viewer or '' }
  for _, user in ipairs(mentions) do
    parts[#parts + 1] = Visibility.of(ctx, viewer).hides(user) and user or nil
  end
  Work.spend(ctx, 4 + #mentions)
  return table.concat(parts, '\n')
end

local picks, indexes, count = {}, {}, 0
local reply = { 'ok', picks }
for at, viewer in ipairs(options.viewers) do
  if Work.is_spent(ctx) then
    break
  end
  ctx.me = viewer
  local type, through = judge(viewer, options.circles and options.circles[at])
  local item = type and (type == 'deleted' and type or signature(viewer, type, through))
  if item and not indexes[item] then
    indexes[item], count = tostring(count), count + 1
    reply[#reply + 1] = type
    if type ~= 'deleted' then
      Views.append(ctx, reply, post, through)
    end
  end
  picks[at] = item and indexes[item] or ''
  Work.spend(ctx, 10)
end
return reply
