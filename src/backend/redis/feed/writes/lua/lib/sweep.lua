-- @include feed/context, feed/writes/clearing, feed/writes/sweep-actions

-- Removes what a deleted user left, a batch at a time so that no call holds the server for long.
local SWEEP_BATCH = 500

-- Drops a batch of the user's `side` edges with their `mirror` halves. True if none is left.
local function sweep_edges(user, side, mirror)
  local edges = key(side, user)
  local others = redis.call('ZRANGE', edges, 0, SWEEP_BATCH - 1)
  for _, other in ipairs(others) do
    redis.call('ZREM', key(mirror, other), user)
  end
  redis.call('ZREMRANGEBYRANK', edges, 0, SWEEP_BATCH - 1)
  return #others < SWEEP_BATCH
end

-- Drops a batch of what the user has done as a viewer, and of others' relationships towards them. True if none is left.
local function sweep_as_viewer(user)
  if redis.call('EXISTS', root .. 'stamp') == 0 then
    return true
  end
  for side, mirror in pairs({ blocking = 'blockers', muting = 'muters', requests = 'requested' }) do
    if not sweep_edges(user, side, mirror) or not sweep_edges(user, mirror, side) then
      return false
    end
  end
  return sweep_actions(user)
end

-- Drops a batch of posts. One whose id is reserved in another shard stays until that reservation is among
-- the `released`, so that a crash cannot orphan the reservation. Gives each such id and reservation.
local function sweep_posts(user, released)
  local timeline = key('posts', user)
  local reserved = {}
  for _, id in ipairs(redis.call('ZRANGE', timeline, 0, SWEEP_BATCH - 1)) do
    local post = redis.call('HMGET', key('post', id), 'authorId', 'claim')
    local is_own = post[1] == user
    if is_own and post[2] and not released[post[2]] then
      reserved[#reserved + 1] = id
      reserved[#reserved + 1] = post[2]
    elseif is_own then
      remove_post(id)
    else
      redis.call('ZREM', timeline, id)
    end
  end
  return reserved
end

-- One batch in the user's own shard. The last one frees the id, so other shards are swept first.
local function sweep_home(user, released)
  if not sweep_as_viewer(user) then
    return { 'again' }
  end
  local no_following = sweep_edges(user, 'following', 'followers')
  local no_followers = sweep_edges(user, 'followers', 'following')
  local reserved = sweep_posts(user, released)
  if no_following and no_followers and redis.call('EXISTS', key('posts', user)) == 0 then
    redis.call('DEL', key('deleted', user), key('tickets', user))
    redis.call('SREM', deleting, user)
    redis.call('ZREM', root .. 'leaving', user)
    return { 'ok' }
  end
  return { 'again', unpack(reserved) }
end
