-- @include time, feed/shard, feed/work, feed/tabs, feed/call, feed/cleanup, feed/inbox/changes, feed/inbox/inbox
-- @include feed/writes/follows

-- Some facts bear on posts in every shard, change seldom and are read on every page: blocks, mutes, followed topics,
-- suspensions, spaces and members. Every shard has a copy of them, and so can filter a page or refuse a write by itself.
--
-- A change is committed in the shard of its user or its space, and queued there in `uncopied` by stamp. Whoever finds
-- it there copies the queue to the other shards, each of which remembers the last stamp that it has from this one. So
-- every shard applies the changes once and in order, however many copy them, and wherever those die.
local Copies = {}

local function part(ctx, user, other)
  Follows.stop(ctx, user, other)
  Follows.end_request(ctx, user, other, 'follow.rejected')
  for _, group in ipairs(Inbox.groups_with(ctx, other, user)) do
    Inbox.take_out(ctx, other, group, user)
  end
end

-- Each kind takes a user, a subject and a value, which is nil to end the fact.
local KINDS = {}

function KINDS.block(ctx, user, other, score)
  Follows.set_halves(ctx, 'blocking', 'blockers', user, other, score)
  Changes.note(ctx, user)
  Changes.note(ctx, other)
  if score then
    part(ctx, user, other)
    part(ctx, other, user)
  end
end

function KINDS.mute(ctx, user, other, ends)
  local muting = Shard.key(ctx, 'muting', user)
  for _, ended in ipairs(redis.call('ZRANGEBYSCORE', muting, '-inf', digits(Shard.now(ctx)), 'LIMIT', 0, 20)) do
    Follows.set_halves(ctx, 'muting', 'muters', user, ended)
  end
  Follows.set_halves(ctx, 'muting', 'muters', user, other, ends)
end

function KINDS.topic(ctx, user, topic_key, name)
  local topics = Shard.key(ctx, 'topics', user)
  redis.call('ZREMRANGEBYLEX', topics, Tabs.starting_with(topic_key))
  if name then
    redis.call('ZADD', topics, 0, topic_key .. '\t' .. name)
  end
end

function KINDS.silence(ctx, user, type, is_on)
  if is_on then
    redis.call('ZADD', Shard.key(ctx, 'silenced', user), 0, type)
  else
    redis.call('ZREM', Shard.key(ctx, 'silenced', user), type)
  end
end

-- Only the user's own shard has the fact itself, but badges in all of them depend on it.
function KINDS.privacy(ctx, user)
  Changes.note(ctx, user)
end

function KINDS.suspension(ctx, user, _, is_on)
  redis.call(is_on and 'SADD' or 'SREM', ctx.root .. 'suspended', user)
  Changes.note(ctx, Changes.EVERYONE)
end

function KINDS.space(ctx, _, key, facts)
  local id, generation = key:match('(.*)\t(.*)')
  ctx.spaces = nil
  if facts then
    redis.call('HSET', Shard.key(ctx, 'space', id), 'generation', generation,
      'private', facts.private, 'createdAt', facts.time)
  else
    redis.call('DEL', Shard.key(ctx, 'space', id))
    Cleanup.add(ctx, 'space', key)
  end
end

function KINDS.member(ctx, user, space, facts)
  local members, admins = Shard.key(ctx, 'members', space), Shard.key(ctx, 'admins', space)
  if facts then
    redis.call('ZADD', members, facts.time, user)
    redis.call('ZADD', Shard.key(ctx, 'memberships', user), 0, space)
  else
    redis.call('ZREM', members, user)
    redis.call('ZREM', Shard.key(ctx, 'memberships', user), space)
  end
  if facts and facts.role == 'admin' then
    redis.call('ZADD', admins, 0, user)
  else
    redis.call('ZREM', admins, user)
  end
  Changes.note(ctx, user)
end

function Copies.apply(ctx, change)
  KINDS[change.kind](ctx, change.user, change.subject, change.value)
  Work.spend(ctx, 40)
end

-- Takes a change, as { kind, user, subject, value }, and the users whom it names. The queue has their generations as
-- `lives`, and a shard passes over a change whose users have been deleted since.
function Copies.commit(ctx, change, users)
  Call.admit(ctx)
  Copies.apply(ctx, change)
  if not ctx.is_only_shard then
    change.stamp, change.lives = Shard.stamp(ctx), {}
    for _, user in ipairs(users) do
      change.lives[user] = Call.generation_of(ctx, user)
    end
    redis.call('ZADD', ctx.root .. 'uncopied', change.stamp, cjson.encode(change))
    Cleanup.call_clearer(ctx)
  end
  return { 'ok' }
end

return Copies
