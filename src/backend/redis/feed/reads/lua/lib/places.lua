-- @include feed/context, feed/tabs, feed/posts, feed/reactions, feed/relationships

-- A post can reach a list by many timelines, and shows once over all its pages. No cursor remembers what has shown.
-- Instead each post has one *place*, which any page can work out, and its other entries are passed over.
--
-- The *circle* is those whose reposts count. With one shard a home's circle is `me`'s followees as they are stored.
-- With several, those lie elsewhere, so circle.lua has fetched the ones who repost.
local MAX_REPOSTERS_SHOWN = 3

local function followed_topics()
  local topics = {}
  for at, entry in ipairs(ctx.me and redis.call('ZRANGE', key('topics', ctx.me), 0, -1) or {}) do
    topics[at] = entry:match('[^\t]*')
  end
  return topics
end

local function set_of(list)
  local set = {}
  for _, each in ipairs(list) do
    set[each] = true
  end
  return set
end

local function has_any(set, list)
  for _, each in ipairs(list) do
    if set[each] then
      return true
    end
  end
  return false
end

-- The users of a circle, or else of `me`'s followees, who have reposted a post, and their times, earliest first.
local function reposts_among(circle, post)
  local reposters, rows = Reactions.reactors_key(ctx, post, ''), {}
  if not circle then
    return redis.call('ZINTER', '2', reposters, key('following', ctx.me), 'WITHSCORES')
  elseif redis.call('ZCARD', reposters) <= #circle then
    circle.set = circle.set or set_of(circle)
    local all = redis.call('ZRANGE', reposters, 0, -1, 'WITHSCORES')
    spend(#all / 2)
    for at = 1, #all, 2 do
      if circle.set[all[at]] then
        rows[#rows + 1], rows[#rows + 2] = all[at], all[at + 1]
      end
    end
    return rows
  end
  local ranks = {}
  for from = 1, #circle, 1000 do
    for at, time in ipairs(redis.call('ZMSCORE', reposters, unpack(circle, from, math.min(from + 999, #circle)))) do
      ranks[#ranks + 1] = time and redis.call('ZRANK', reposters, circle[from + at - 1]) or nil
    end
  end
  spend(#circle / 2 + #ranks * 5)
  table.sort(ranks)
  for _, rank in ipairs(ranks) do
    rows[#rows + 1], rows[#rows + 2] = unpack(redis.call('ZRANGE', reposters, rank, rank, 'WITHSCORES'))
  end
  return rows
end

-- Gives `place_of(post)` for a list. That gives the post's time in the list and the first reposters through whom it
-- comes, or nothing if it is not in the list. A list is:
--
--   has_author(user)  whether the user's own posts are in it
--   topics            the keys of those that are
--   circle            a list, or nil for `me`'s followees
--   shuns(user)       whether the user's posts and reposts are kept out
local function placing(visibility, list)
  local topics, places = set_of(list.topics), {}
  local function find(post)
    spend(12)
    if post.parent or not visibility.sees(post) or list.shuns(post.author) then
      return {}
    elseif list.has_author(post.author) or list.topics[1] and has_any(topics, Posts.topic_keys(ctx, post)) then
      return { tonumber(post.time) }
    end
    local rows, reposters, time = post.generation and reposts_among(list.circle, post) or {}, {}, nil
    spend(#rows / 2)
    for at = 1, #rows, 2 do
      if not visibility.hides(rows[at]) and not list.shuns(rows[at]) then
        reposters[#reposters + 1], time = rows[at], time or tonumber(rows[at + 1])
        if #reposters == MAX_REPOSTERS_SHOWN then
          break
        end
      end
    end
    return { time, reposters }
  end
  return function(post)
    places[post] = places[post] or find(post)
    return places[post][1], places[post][2]
  end
end

-- `me`'s home, as such a list. `circle` is as circle.lua gave it.
local function home_list(visibility, circle)
  return {
    has_author = function(user)
      return user == ctx.me or Relationships.follows(ctx, ctx.me, user)
    end,
    topics = followed_topics(),
    circle = not ctx.is_only_shard and Tabs.split(circle) or nil,
    shuns = visibility.mutes,
  }
end
