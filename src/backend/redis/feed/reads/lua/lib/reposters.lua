-- @include time, feed/work, feed/reactions, feed/reads/order

-- Finds the first reposters of a post among some users. Either set can be huge, so the search goes through the
-- reposters from the earliest on, and turns to the users if that proves to be the shorter way.
--
-- Both functions give the time of the earliest repost and up to three users for whom `is_wanted`, or nil.
local Reposters = {}

local MAX_SHOWN, FIRST_STRIDE, MAX_STRIDE = 3, 8, 1000

local function add_reposts(ctx, reposts, key, users)
  local scores = users[1] and redis.call('ZMSCORE', key, unpack(users))
  for at = 1, #users do
    reposts[#reposts + 1] = scores[at] and { id = users[at], time = scores[at] + 0 } or nil
  end
  Work.spend(ctx, #users)
end

-- `users` has `size()`, `range(from, count)`, and `have(list)`, which gives a value that is true for each of a list.
local function search_users(ctx, key, users, is_wanted)
  local reposts, found, time = {}, {}, nil
  for from = 0, users.size() - 1, MAX_STRIDE do
    add_reposts(ctx, reposts, key, users.range(from, MAX_STRIDE))
  end
  table.sort(reposts, Order.up)
  for _, repost in ipairs(reposts) do
    if not found[MAX_SHOWN] and is_wanted(repost.id) then
      found[#found + 1], time = repost.id, time or repost.time
    end
  end
  return time, found
end

local function search(ctx, post, users, is_wanted)
  local key, found, from, stride = Reactions.reactors_key(ctx, post, ''), {}, 0, FIRST_STRIDE
  repeat
    local reposters = redis.call('ZRANGE', key, digits(from), digits(from + stride - 1))
    local are_among = reposters[1] and users.have(reposters)
    for at, user in ipairs(reposters) do
      found[#found + 1] = are_among[at] and not found[MAX_SHOWN] and is_wanted(user) and user or nil
    end
    Work.spend(ctx, 8 + #reposters)
    if found[MAX_SHOWN] or #reposters < stride then
      return found[1] and redis.call('ZSCORE', key, found[1]) + 0, found
    end
    from, stride = from + stride, math.min(stride * 4, MAX_STRIDE)
  until from + stride > users.size()
  return search_users(ctx, key, users, is_wanted)
end

-- `following` is the key of a sorted set.
function Reposters.among_followees(ctx, post, following, is_wanted)
  return search(ctx, post, {
    size = function()
      return redis.call('ZCARD', following)
    end,
    range = function(from, count)
      return redis.call('ZRANGE', following, digits(from), digits(from + count - 1))
    end,
    have = function(users)
      return redis.call('ZMSCORE', following, unpack(users))
    end,
  }, is_wanted)
end

-- Takes the same users as a list and as a set.
function Reposters.among(ctx, post, list, set, is_wanted)
  return search(ctx, post, {
    size = function()
      return #list
    end,
    range = function(from, count)
      return { unpack(list, from + 1, math.min(from + count, #list)) }
    end,
    have = function(users)
      local have = {}
      for at, user in ipairs(users) do
        have[at] = set[user]
      end
      return have
    end,
  }, is_wanted)
end

return Reposters
