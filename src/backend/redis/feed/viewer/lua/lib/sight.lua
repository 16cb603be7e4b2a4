-- @include time, feed/shard, feed/work, feed/viewer/call, feed/viewer/blocks, feed/viewer/privacy

-- What a user may see. These are the only rules of visibility: every read, write and notification goes through them.
-- All that they need is in a thread's own shard, but for the privacy of those who reply (lib/privacy.lua).

-- The post under an id in this shard, as { id, author, time, life, parent, parent_life }, or false.
local posts_read = {}

local function post_at(id)
  local post = posts_read[id]
  if post == nil then
    local fields = redis.call('HMGET', key('post', id), 'authorId', 'createdAt', 'life', 'parent')
    post = fields[1] and { id = id, author = fields[1], time = fields[2], life = fields[3] }
    if fields[4] then
      post.parent, post.parent_life = fields[4]:match('(.*)\t(.*)')
    end
    posts_read[id] = post
    spend(4)
  end
  return post
end

-- The post that has this life, or false if that has ended.
local function post_with(life)
  local id = redis.call('HGET', key('life', life), 'id')
  local post = id and post_at(id)
  return post and post.life == life and post
end

-- The post that a reply answers, or false if that has ended.
local function parent_of(reply)
  local parent = post_at(reply.parent)
  return parent and parent.life == reply.parent_life and parent
end

-- The first post of a thread, or false if anything above this post has ended.
local function first_post_of(post)
  if post and post.parent then
    post.first = post.first or first_post_of(parent_of(post))
    return post.first
  end
  return post
end

local function remembered(judge)
  local verdicts = {}
  return function(subject)
    if verdicts[subject] == nil then
      verdicts[subject] = judge(subject) and true or false
    end
    return verdicts[subject]
  end
end

-- Gives the score of a member of one of a user's sets of stances. Most are small, and are read in one call.
local MAX_READ_AT_ONCE = 32

local function scores_in(side, user)
  local set, scores = user and key(side, user), {}
  local rows = user and redis.call('ZRANGE', set, '0', MAX_READ_AT_ONCE - 1, 'WITHSCORES') or {}
  for at = 1, #rows, 2 do
    scores[rows[at]] = rows[at + 1]
  end
  return function(other)
    return scores[other] or #rows == MAX_READ_AT_ONCE * 2 and redis.call('ZSCORE', set, other)
  end
end

-- `viewer` is nil for a visitor. Gives:
--
--   hides(user)    the user is deleted, or there is a block between the two
--   mutes(user)
--   reads(author)  the author's threads are open to the viewer, if the author is not hidden
--   sees(post)     it stands, and so does all above it, and the viewer may see each of those
local function sight_of(viewer)
  local judge, sight, now = not is_trusted and viewer, {}, nil
  local blocks, is_blocked_by = scores_in('blocking', judge), scores_in('blockers', judge)
  local mute_end = scores_in('muting', judge)
  function sight.hides(user)
    return gone[user] or blocks(user) or is_blocked_by(user)
  end
  function sight.mutes(user)
    local ends = mute_end(user)
    now = now or ends and server_time()
    return ends and tonumber(ends) > now
  end
  sight.reads = remembered(function(author)
    return is_trusted or may_read(viewer, author)
  end)
  local reads_replies_of = remembered(function(author)
    return may_read_reply(viewer, author)
  end)
  -- A block between a reply's author and the parent's or the thread's hides it from all. One who is private is read
  -- by the parent's author too.
  local function allows(reply, parent, first)
    local function is_apart(other)
      return other ~= reply.author and other ~= viewer and is_blocked(reply.author, other)
    end
    spend(6)
    return not is_apart(parent.author) and (first.author == parent.author or not is_apart(first.author))
      and (parent.author == viewer or reads_replies_of(reply.author))
  end
  local sees_parent = remembered(function(parent)
    return sight.sees(parent)
  end)
  function sight.sees(post)
    if not post or sight.hides(post.author) then
      return false
    elseif not post.parent then
      return sight.reads(post.author)
    end
    local first, parent = first_post_of(post), parent_of(post)
    -- Both are judged, so that one question covers the whole thread.
    local is_allowed = first and (is_trusted or allows(post, parent, first))
    return sees_parent(parent) and is_allowed
  end
  return sight
end

-- Whether `user` exists for `me`. Of two users with a block between them, only one who made it still finds the other.
local function is_found(user)
  if not life_of(user) then
    return false
  end
  return is_trusted or not me or not is_blocked(me, user) or redis.call('ZSCORE', key('blocking', me), user)
end
