#!lua flags=no-writes
-- @effect repeatable
-- @include time, feed/context, feed/tabs, feed/call, feed/posts, feed/counts, feed/reads/followees, feed/reads/gone
-- @include feed/reads/merge, feed/reads/places, feed/reads/readers, feed/reads/views, feed/reads/visibility
-- @include feed/reads/window

-- Reads this shard's part of a page of `home`, of a user's `posts` or of a `topic`. It is filtered before its limit.
--
-- ARGV  the call (lib/call.lua); the list; its user or its topic's key; the circle (lib/places.lua); for a ranking,
--       the greatest age of a post in ms, or else ''; then the window (lib/window.lua)
-- Reply: as in lib/merge.lua, with views, or with leads if there are several shards or it is for a ranking
--        | no_user, id
--
-- A *lead* is all that load.lua needs to make a view: a post's id, author and time, and its reposters.
local name, subject, circle, greatest_age = ARGV[2], ARGV[3], ARGV[4], tonumber(ARGV[5])
local early = Call.begin(Call.read(ctx, ARGV[1]))
if early then
  return early
end
local visibility = Visibility.of(ctx, ctx.me)
local function never() end

local list, authors
if name == 'home' then
  list, authors = home_list(visibility, circle), { ctx.me }
elseif name == 'topic' then
  list, authors = { has_author = never, topics = { subject }, circle = {}, shuns = visibility.mutes }, {}
elseif ctx.is_only_shard and (not user_exists(subject) or visibility.hides(subject)) then
  return { 'no_user', subject }
else
  authors = visibility.reads(subject) and not visibility.hides(subject) and { subject } or {}
  list = { topics = {}, circle = ctx.is_only_shard and authors or Tabs.split(circle), shuns = never }
  function list.has_author(user)
    return user == subject
  end
end
local place_of = placing(visibility, list)

local now = greatest_age and server_time()
local oldest = now and now - greatest_age
if oldest then
  stop_below(oldest)
end

local function append_lead(reply, post, reposters)
  Views.append_values(reply, 'lead', table.concat({ post.id, post.author, post.time, unpack(reposters or {}) }, '\t'))
  if now then
    local counts = Counts.of(ctx, post)
    Views.append_values(reply, digits(math.min(post.time, now)), counts.reactions, counts.replies, counts.reposts)
  else
    Views.append_values(reply, '0', '{}', '0', '0')
  end
  spend(8)
end

local last_taken
local function take(reply, reader)
  local is_by_author = reader.kind == 'posts'
  if reader.kind ~= 'topic' and (ctx.gone[reader.name] or list.shuns(reader.name)) then
    return move_to(reader, 2 ^ 31)
  end
  local post, time, reposters = Posts.read(ctx, reader.id), reader.time, nil
  if not post or (is_by_author and post.author ~= reader.name) then
    return skip_gone(reader)
  -- An author's timeline is opened only for one who may read it.
  elseif not is_by_author then
    time, reposters = place_of(post)
  end
  if time ~= reader.time or post == last_taken or (oldest and tonumber(post.time) < oldest) then
    return false
  end
  local n = #reply
  last_taken, reply[n + 1], reply[n + 2] = post, reposters and digits(time) or post.time, post.id
  if now or not ctx.is_only_shard then
    append_lead(reply, post, reposters)
  else
    reply[n + 3] = 'post'
    Views.append(ctx, reply, post, reposters)
  end
  return true
end

local sources = { timelines('posts', authors), timelines('topic', list.topics) }
local indexes = { { kind = 'posts', index = newest } }
if not list.circle then
  indexes[2] = redis.call('EXISTS', reposted) == 1 and { kind = 'reposts', index = reposted } or nil
else
  local shortlist = new_shortlist(reposted)
  for from = 1, #list.circle, SLICE do
    add_to_shortlist(shortlist, { unpack(list.circle, from, math.min(from + SLICE - 1, #list.circle)) })
  end
  sources[#sources + 1] = { kind = 'reposts', next = by_shortlist(shortlist) }
end
return name == 'home' and merge_followees(ctx.me, indexes, sources, take) or merge_page(sources, take)
