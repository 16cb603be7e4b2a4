-- @include feed/shard, feed/work, feed/posts, feed/cleanup, feed/reactions, feed/inbox/changes, feed/inbox/inbox
-- @include feed/writes/reacting, feed/writes/removal, feed/writes/reposts

-- Removes what a deleted user left in this shard, as much as one script may.
local Sweep = {}

local EDGES_PER_BATCH = 200
local HALVES = {
  { 'following', 'followers' },
  { 'following-since', 'followers-since' },
  { 'blocking', 'blockers' },
  { 'muting', 'muters' },
  { 'requests', 'requested' },
}

-- Drops the user's `side` of a relationship with its `mirror` halves. True if none is left.
local function sweep_side(ctx, user, side, mirror)
  local edges = Shard.key(ctx, side, user)
  while not Work.is_spent(ctx) do
    local rows = redis.call('ZPOPMIN', edges, EDGES_PER_BATCH)
    for at = 1, #rows, 2 do
      redis.call('ZREM', Shard.key(ctx, mirror, rows[at]), user)
    end
    Work.spend(ctx, #rows * 2)
    if #rows < EDGES_PER_BATCH * 2 then
      return true
    end
  end
  return false
end

-- True if nothing is left.
function Sweep.user(ctx, user)
  local function drain(kind, each)
    return Cleanup.drain(ctx, Shard.key(ctx, kind, user), each)
  end
  local function remove_post(id)
    local post = Posts.read(ctx, id)
    if not post or post.author == user then
      Removal.remove_id(ctx, id, 'user')
    end
  end
  local function remove_reaction(name)
    local generation, kind = name:match('(.-)\t(.*)')
    local post = Posts.with_generation(ctx, generation)
    if post then
      Reacting.remove(ctx, post, kind, user)
    else
      redis.call('ZREM', Shard.key(ctx, Reactions.REACTORS, name), user)
    end
    Work.spend(ctx, 25)
  end

  for _, halves in ipairs(HALVES) do
    if not (sweep_side(ctx, user, halves[1], halves[2]) and sweep_side(ctx, user, halves[2], halves[1])) then
      return false
    end
  end
  local is_done = drain('replies-by', remove_post) and drain('reacted', remove_reaction)
    and drain('reposts', function(id)
      Reposts.unlist(ctx, user, id)
      Work.spend(ctx, 12)
    end) and drain('memberships', function(space)
      redis.call('ZREM', Shard.key(ctx, 'members', space), user)
      redis.call('ZREM', Shard.key(ctx, 'admins', space), user)
      Work.spend(ctx, 10)
    end) and drain('rankings', function(digest)
      redis.call('UNLINK', Shard.key(ctx, 'ranking', user .. '\t' .. digest))
    end) and Inbox.sweep(ctx, user) and drain('posts', remove_post)
  if is_done then
    redis.call('UNLINK', Shard.key(ctx, 'topics', user))
    redis.call('ZREM', ctx.root .. 'reposters', user)
    redis.call('SREM', ctx.root .. 'suspended', user)
  end
  return is_done
end

-- Follows a sweep. Notes on visibility serve only badges, and a shard that knows no user has none.
function Sweep.drop_notes(ctx)
  if redis.call('EXISTS', ctx.root .. 'users', ctx.root .. 'guests') == 0 then
    redis.call('UNLINK', Changes.key(ctx))
  end
end

-- In the user's own shard. The last step frees the id, so the other shards are swept first.
function Sweep.home(ctx, user)
  if not Sweep.user(ctx, user) then
    return false
  end
  redis.call('DEL', Shard.key(ctx, 'deleted', user), Shard.key(ctx, 'tickets', user))
  redis.call('SREM', ctx.root .. 'unswept', user)
  redis.call('ZREM', ctx.root .. 'leaving', user)
  Sweep.drop_notes(ctx)
  return true
end

return Sweep
