#!lua flags=no-writes
-- @effect repeatable
-- @include feed/context, feed/tabs, feed/call, feed/posts, feed/relationships, feed/reads/home, feed/reads/lists
-- @include feed/reads/privacy, feed/reads/views, feed/reads/visibility

-- Says what an event about a first post means for `me`'s home as it is now, in the post's shard.
--
-- ARGV  the call (lib/call.lua); the event's type; the post's id, author and, if it is new, time; its topics' keys;
--       the reposters whom the event names; '1' if there are more; the circle (lib/places.lua)
-- Reply: ok, the view | deleting, if the post has left the home | missing, if the event means nothing
local type, id, author, time, topics, reposters, has_more, circle = unpack(ARGV, 2)
local early = Call.begin(Call.read(ctx, ARGV[1]))
if early then
  return early
end
local visibility = Visibility.of(ctx, ctx.me)
local list = Home.of(ctx, ctx.me, not ctx.is_only_shard and Tabs.split(circle) or nil)
reposters = Tabs.split(reposters)

local function came_by_a_repost()
  for _, user in ipairs(reposters) do
    if (list.circle and Lists.in_circle(list, user) or Relationships.follows(ctx, ctx.me, user)) and not visibility.mutes(user) then
      return true
    end
  end
  return has_more == '1'
end

local post = Posts.read(ctx, id)
local place, through
if post and post.author == author and (time == '' or time == post.time) then
  place, through = Lists.place(ctx, list, post)
end
if type == 'post.published' then
  place = not through and place
elseif type == 'reposted' then
  place = through and through[1] == reposters[1] and place
elseif type ~= 'post.updated' or not place then
  local has_left
  if type == 'post.updated' then
    -- The event has the topics that the edit took away too.
    has_left = post and post.author == author and Lists.comes_directly(ctx, list, '', Tabs.split(topics))
  elseif type == 'post.deleted' then
    has_left = Lists.comes_directly(ctx, list, author, Tabs.split(topics)) or came_by_a_repost()
  else
    has_left = not place and came_by_a_repost()
  end
  local could_see = user_exists(author) and not visibility.hides(author) and not visibility.mutes(author) and Privacy.may_read(ctx, ctx.me, author)
  return { has_left and could_see and 'deleting' or 'missing' }
end
return place and Views.append(ctx, { 'ok' }, post, through) or { 'missing' }
