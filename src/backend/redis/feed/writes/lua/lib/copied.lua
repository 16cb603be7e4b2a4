-- @include time, feed/shard, feed/context, feed/tabs, feed/call, feed/cleanup, feed/inbox/inbox, feed/writes/follows

-- A *relationship* is a block, a mute or a followed topic. It bears on posts in every shard, so every shard has it, and can
-- filter a page or refuse a follow by itself. Stances change seldom, and are read on every page.
--
-- One is committed in its user's shard, and queued there in `uncopied` by stamp. Whoever finds it there copies the
-- queue to the other shards, each of which remembers the last stamp that it has from this one. So every shard applies
-- a user's relationships once and in order, however many copy them, and wherever those die.
--
--   blocking:<user>, blockers:<other>  both halves of a block
--   muting:<user>, muters:<other>      both halves of a mute, by when it ends
--   topics:<user>                      `<key>\t<name as typed>` for each topic
local function set_halves(side, mirror, user, other, score)
  if score then
    redis.call('ZADD', key(side, user), score, other)
    redis.call('ZADD', key(mirror, other), score, user)
  else
    redis.call('ZREM', key(side, user), other)
    redis.call('ZREM', key(mirror, other), user)
  end
end

local function part(user, other)
  end_follow(user, other)
  end_request(user, other, 'follow.rejected')
  for _, group in ipairs(Inbox.groups_with(ctx, other, user)) do
    Inbox.take_out(ctx, other, group, user)
  end
end

-- Each takes a user, the other user or the topic's key, and a value, which is nil to end the relationship.
local APPLY_STANCE = {
  block = function(user, other, score)
    set_halves('blocking', 'blockers', user, other, score)
    if score then
      part(user, other)
      part(other, user)
    end
  end,

  mute = function(user, other, ends)
    local ended = redis.call('ZRANGEBYSCORE', key('muting', user), '-inf', digits(server_time()), 'LIMIT', 0, 20)
    for _, muted in ipairs(ended) do
      set_halves('muting', 'muters', user, muted)
    end
    set_halves('muting', 'muters', user, other, ends)
  end,

  topic = function(user, topic, typed)
    redis.call('ZREMRANGEBYLEX', key('topics', user), Tabs.starting_with(topic))
    if typed then
      redis.call('ZADD', key('topics', user), 0, topic .. '\t' .. typed)
    end
  end,
}

-- Commits a relationship of `me`, in `me`'s shard.
local function take_stance(kind, subject, value)
  Call.admit(ctx)
  APPLY_STANCE[kind](ctx.me, subject, value)
  if not ctx.is_only_shard then
    local lives = { [ctx.me] = Call.generation_of(ctx, ctx.me) }
    if kind ~= 'topic' then
      lives[subject] = Call.generation_of(ctx, subject)
    end
    local relationship = { stamp = Shard.stamp(ctx), kind = kind, user = ctx.me, subject = subject, value = value, lives = lives }
    redis.call('ZADD', root .. 'uncopied', relationship.stamp, cjson.encode(relationship))
    Cleanup.call_clearer(ctx)
  end
end
