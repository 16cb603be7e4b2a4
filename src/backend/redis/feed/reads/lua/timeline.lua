#!lua flags=no-writes,allow-cross-slot-keys
-- @effect repeatable
-- @include time, feed/shard, feed/work, feed/users, feed/posts, feed/counts, feed/reads/followees, feed/reads/home
-- @include feed/reads/lists, feed/reads/merge, feed/reads/profiles, feed/reads/round, feed/reads/views
-- @include feed/reads/visibility

-- Reads these shards' part of a page of a list of posts.
--
-- Options  `list` (lib/lists.lua), or `isHome` and only its circle; `profile` or `space`, the id of one that the viewer
--          must be able to see; `form`, one of those below; `maxAge` in ms, for a ranking; `window`
-- Reply: as in lib/merge.lua | no_user, id | missing, for the space
local ctx, options, early = Round.open(KEYS, ARGV)
if early then
  return early
end
local list, window = options.list, options.window
if options.isHome then
  list = Home.of(ctx, ctx.me, list.circle)
  list.circleBounds = options.list.circleBounds
end
list.viewer = ctx.me

if options.profile then
  local refusal, is_readable = Profiles.open_list(ctx, options.profile)
  if refusal then
    return refusal
  end
  -- A private user's reposts are for their followers, and so are their posts, but for those in spaces.
  list.circle = list.circle or is_readable and { options.profile } or {}
elseif options.space then
  local space = Visibility.find_space(ctx, options.space)
  if not space then
    -- The viewer's own shard refuses, since only that one knows whether it is the viewer who is missing.
    return (not ctx.me or Users.exists(ctx, ctx.me)) and { 'missing' } or { 'ok', '' }
  end
  list.spaces = { space.key }
end

local now = options.maxAge and Shard.now(ctx)
local oldest = now and now - options.maxAge
window.stop = window.stop or oldest and { score = digits(oldest), id = '' }

-- A *lead* is all that load.lua needs to make a view, besides the id: the post's author and time, and its reposters.
local function append_lead(shard, reply, post, reposters)
  local lead = post.author .. '\t' .. post.time
  reply[#reply + 1] = reposters and lead .. '\t' .. table.concat(reposters, '\t') or lead
  Work.spend(shard, 3)
end

local FORMS = { view = Views.append, lead = append_lead }

function FORMS.post(shard, reply, post)
  Posts.append(shard, reply, post, Visibility.of(shard, ctx.me).hides)
end

function FORMS.rank(shard, reply, post, reposters)
  append_lead(shard, reply, post, reposters)
  local n, counts = #reply, Counts.of(shard, post)
  reply[n + 1], reply[n + 2] = post.time + 0 > now and digits(now) or post.time, counts.reactions
  reply[n + 3], reply[n + 4] = counts.replies, counts.reposts
end

local append = FORMS[options.form]
local function take(reply, entry)
  local shard = entry.ctx
  local post = Posts.read(shard, entry.id)
  if not post or oldest and post.time + 0 < oldest then
    return false
  end
  local time, reposters = Lists.place(shard, list, post)
  if time ~= entry.time then
    return false, time
  end
  append(shard, reply, post, reposters)
  return true
end

local sources = Lists.sources(ctx, list)
return list.hasFollowees and Followees.page(ctx, window, list, sources, take) or Merge.page(ctx, window, sources, take)
