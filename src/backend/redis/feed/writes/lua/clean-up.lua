#!lua flags=allow-oom
-- @effect repeatable
-- @include time, feed/shard, feed/work, feed/tabs, feed/call, feed/events, feed/posts, feed/cleanup, feed/reactions
-- @include feed/inbox/inbox, feed/writes/removal, feed/writes/reposts

-- Does as many of this shard's cleanup tasks (lib/cleanup.lua) as one script may, and lists what is to be done in others.
--
-- Options  clearsExpired, to clear what expired posts have left first; released, the post ids that have been released
--          since the last call, each with a tab and its reservation
-- Reply    ok, or again if more is left; '1' if there are changes to copy; a deleted user to sweep or ''; then each
--          post id to release, with a tab and its reservation
local MAX_EXPIRED, MAX_TO_RELEASE = 250, 500
local ctx, options = Call.open(KEYS, ARGV)
local tasks, unreleased, expiries = ctx.root .. 'cleanup', ctx.root .. 'unreleased', ctx.root .. 'expiries'
local early = Events.open(ctx, KEYS, ARGV)
if early then
  return early
end

-- Each says whether it has finished.
local TASKS = {}

-- The last names are the users whom the post mentioned.
function TASKS.post(generation, id, author, parent_author, ...)
  local post = { generation = generation }
  Inbox.drop_group(ctx, author, 'reaction:' .. generation)
  Inbox.drop_group(ctx, author, 'repost:' .. generation)
  Inbox.drop_group(ctx, parent_author, 'reply:' .. generation)
  for _, user in ipairs({ ... }) do
    Inbox.drop_group(ctx, user, 'mention:' .. generation)
  end
  for kind in pairs(Reactions.tally(ctx, post)) do
    Cleanup.add(ctx, 'reactors', generation, id, kind)
    Work.spend(ctx, 5)
  end
  if post.counts.reposts ~= '0' then
    Cleanup.add(ctx, 'reactors', generation, id)
  end
  if redis.call('EXISTS', Shard.key(ctx, 'replies', generation)) == 1 then
    Cleanup.add(ctx, 'replies', generation)
  end
  redis.call('DEL', Shard.key(ctx, 'counts', generation))
  Work.spend(ctx, 20)
  return true
end

-- Without a kind they are reposts. A user may have reposted a later post with the same id.
function TASKS.reactors(generation, id, kind)
  local post, heir = { generation = generation }, not kind and Posts.read(ctx, id)
  return Cleanup.drain(ctx, Reactions.reactors_key(ctx, post, kind or ''), function(user)
    redis.call('ZREM', Reactions.by_user_key(ctx, user), Reactions.name(post, kind or ''))
    if not kind and not (heir and Reactions.time_of(ctx, heir, '', user)) then
      Reposts.unlist(ctx, user, id)
    end
    Work.spend(ctx, kind and 8 or 20)
  end)
end

function TASKS.replies(generation)
  return Cleanup.drain(ctx, Shard.key(ctx, 'replies', generation), function(id)
    Removal.remove_id(ctx, id, 'parent')
  end)
end

function TASKS.space(id, generation)
  local space = id .. '\t' .. generation
  redis.call('UNLINK', Shard.key(ctx, 'admins', space))
  return Cleanup.drain(ctx, Shard.key(ctx, 'space-posts', space), function(post)
    Removal.remove_id(ctx, post, 'space')
  end) and Cleanup.drain(ctx, Shard.key(ctx, 'members', space), function(user)
    redis.call('ZREM', Shard.key(ctx, 'memberships', user), space)
    Work.spend(ctx, 8)
  end)
end

function TASKS.actors(...)
  return Inbox.clean_actors(ctx, ...)
end

-- Says whether more may be due.
local function clear_expired()
  local due = redis.call('ZRANGEBYSCORE', expiries, '-inf', '(' .. digits(Shard.now(ctx)), 'LIMIT', 0, MAX_EXPIRED)
  for _, id in ipairs(due) do
    if Work.is_spent(ctx) then
      return true
    elseif id ~= Cleanup.ENTRY then
      Removal.remove_id(ctx, id, 'expired')
      redis.call('ZREM', expiries, id)
    end
  end
  return #due == MAX_EXPIRED
end

for _, entry in ipairs(options.released) do
  redis.call('ZREM', unreleased, entry)
end
local has_more = options.clearsExpired and clear_expired()
Work.restart(ctx)
while not Work.is_spent(ctx) do
  local task = redis.call('LINDEX', tasks, 0)
  if not task then
    break
  end
  local words = Tabs.split(task)
  -- One that is unfinished goes to the back, so that a large one holds up no others.
  if not TASKS[words[1]](unpack(words, 2)) then
    redis.call('RPUSH', tasks, task)
  end
  redis.call('LPOP', tasks)
  Work.spend(ctx, 12)
end

has_more = has_more or redis.call('EXISTS', tasks, unreleased) > 0
local has_uncopied = redis.call('EXISTS', ctx.root .. 'uncopied')
local deleted = redis.call('SRANDMEMBER', ctx.root .. 'unswept', 1)[1]
if not has_more and has_uncopied == 0 and not deleted then
  redis.call('ZREM', expiries, Cleanup.ENTRY)
end
return {
  has_more and 'again' or 'ok',
  tostring(has_uncopied),
  deleted or '',
  unpack(redis.call('ZRANGE', unreleased, 0, MAX_TO_RELEASE - 1)),
}
