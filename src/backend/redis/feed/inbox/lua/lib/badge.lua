-- @include time, feed/shard, feed/tabs, feed/inbox/changes

-- The badge is the number of positive stamps in `unread` (lib/groups.lua), so it judges no group. It only has to know
-- whether that number still holds, and otherwise has recount.lua judge them all again.
--
-- A group is visible when it arrives. That can change in two ways:
--
--   1. Its post or its actors are deleted. Cleanup tasks then drop it, and the badge may trail until they have. It
--      holds unless the shard's cleanup is overdue, or a user on whom the inbox depends is being swept.
--   2. Somebody blocks, goes private, hides a post, or the like, all of which can be undone. Each such write notes
--      whom it concerns (lib/changes.lua), and each inbox knows on which authors it depends. The badge holds unless one
--      of those, or its own user, has a note that is newer than the last recount.
local Badge = {}

-- The member of `depends` whose score is the stamp of the last recount.
Badge.RECOUNTED = ''

local OVERDUE_MS, MAX_CHANGES_READ, PER_COMMAND = 500, 100, 1000

local function has_any_above(set, members, floor)
  for from = 1, #members, PER_COMMAND do
    local scores = redis.call('ZMSCORE', set, unpack(members, from, math.min(from + PER_COMMAND - 1, #members)))
    for at = 1, #scores do
      if scores[at] and tonumber(scores[at]) > floor then
        return true
      end
    end
  end
  return false
end

-- The stamp up to which the signs in `me`'s `unread`, which must not be empty, are known to be right.
function Badge.judged_at(ctx)
  return tonumber(redis.call('ZSCORE', Shard.key(ctx, 'depends', ctx.me), Badge.RECOUNTED)
    or redis.call('ZRANGE', Shard.key(ctx, 'unread', ctx.me), 0, 0, 'WITHSCORES')[2])
end

local function awaits_cleanup(ctx, depends)
  for user in pairs(ctx.gone) do
    local is_actor = redis.call('ZLEXCOUNT', Shard.key(ctx, 'alerted', user), Tabs.starting_with(ctx.me)) > 0
    if is_actor or redis.call('ZSCORE', depends, user) then
      return true
    end
  end
  local due = digits(Shard.now(ctx) - OVERDUE_MS)
  return redis.call('ZRANGEBYSCORE', ctx.root .. 'expiries', '-inf', due, 'LIMIT', 0, 1)[1] ~= nil
end

-- It compares the notes with the inbox's authors from whichever side has few. If both have many it says true without
-- looking, unless it `is_thorough`.
function Badge.is_stale(ctx, judged_at, is_thorough)
  local changes, depends = Changes.key(ctx), Shard.key(ctx, 'depends', ctx.me)
  if awaits_cleanup(ctx, depends) then
    return true
  end
  local changed = redis.call('ZRANGEBYSCORE', changes, '(' .. digits(judged_at), '+inf', 'LIMIT', 0, MAX_CHANGES_READ)
  if not changed[1] then
    return false
  elseif has_any_above(changes, { ctx.me, Changes.EVERYONE }, judged_at) then
    return true
  elseif #changed < MAX_CHANGES_READ then
    return has_any_above(depends, changed, 0)
  end
  local authors = redis.call('ZRANGE', depends, 0, is_thorough and -1 or MAX_CHANGES_READ)
  return not is_thorough and #authors > MAX_CHANGES_READ or has_any_above(changes, authors, judged_at)
end

-- Kvrocks counts a range by reading it, and few groups are hidden.
function Badge.count(unread)
  local count = redis.call('ZCARD', unread)
  return count > 0 and count - redis.call('ZCOUNT', unread, '-inf', 0) or 0, count > 0
end

return Badge
