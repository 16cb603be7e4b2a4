#!lua flags=no-writes
-- @effect repeatable
-- @include time, feed/shard, feed/work, feed/window, feed/readers, feed/merge, feed/followees, feed/gone
-- @include feed/viewer/call, feed/viewer/sight, feed/viewer/lists, feed/viewer/marks, feed/viewer/places
-- @include feed/viewer/views

-- Reads this shard's part of a page of `home`, of a user's `posts` or of a `topic`. It is filtered before its limit.
--
-- ARGV  the call (lib/call.lua); the list; its user or its topic's key; the circle (lib/places.lua); for a ranking,
--       the greatest age of a post in ms, or else ''; then the window (lib/window.lua)
-- Reply: as in lib/merge.lua, with views, or with leads if there are several shards or it is for a ranking
--        | no_user, id
--
-- A *lead* is all that load.lua needs to make a view: a post's id, author and time, and its reposters.
local name, subject, circle, greatest_age = ARGV[2], ARGV[3], ARGV[4], tonumber(ARGV[5])
local early = begin(ARGV[1])
if early then
  return early
end
local sight = sight_of(me)
local function never() end

local list, authors
if name == 'home' then
  list, authors = home_list(sight, circle), { me }
elseif name == 'topic' then
  list, authors = { has_author = never, topics = { subject }, circle = {}, shuns = sight.mutes }, {}
elseif is_only_shard and (not user_exists(subject) or sight.hides(subject)) then
  return { 'no_user', subject }
else
  authors = sight.reads(subject) and not sight.hides(subject) and { subject } or {}
  list = { topics = {}, circle = is_only_shard and authors or split(circle), shuns = never }
  function list.has_author(user)
    return user == subject
  end
end
local place_of = placing(sight, list)

local now = greatest_age and server_time()
local oldest = now and now - greatest_age
if oldest then
  stop_below(oldest)
end

local function append_lead(reply, post, reposters)
  append(reply, 'lead', table.concat({ post.id, post.author, post.time, unpack(reposters or {}) }, '\t'))
  if now then
    append(reply, digits(math.min(post.time, now)), counts_of(post))
  else
    append(reply, '0', '{}', '0', '0')
  end
  spend(8)
end

local last_taken
local function take(reply, reader)
  local is_by_author = reader.kind == 'posts'
  if reader.kind ~= 'topic' and (gone[reader.name] or list.shuns(reader.name)) then
    return move_to(reader, 2 ^ 31)
  end
  local post, time, reposters = post_at(reader.id), reader.time, nil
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
  if now or not is_only_shard then
    append_lead(reply, post, reposters)
  else
    reply[n + 3] = 'post'
    append_view(reply, sight, post, reposters)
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
return name == 'home' and merge_followees(me, indexes, sources, take) or merge_page(sources, take)
