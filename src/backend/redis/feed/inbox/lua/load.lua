#!lua flags=no-writes,allow-cross-slot-keys
-- @effect repeatable
-- @include time, feed/shard, feed/work, feed/posts, feed/reactions, feed/reads/round, feed/reads/visibility
-- @include feed/reads/views, feed/inbox/shown

-- Loads groups of `me`'s inbox, as many as one script may.
--
-- Input: the names of the shard's groups
-- Reply: ok, then for each group that it has come to: its name, '0' if it does not show, or else '1' and what
--        `read_group` in page.rs reads
local MAX_ACTORS_SHOWN, MAX_REACTORS_TRIED = 3, 20
local ctx, _, early = Round.open(KEYS, ARGV)
if early then
  return early
end
local me, reply = ctx.me, { 'ok' }

local function add(value)
  reply[#reply + 1] = value
end

-- Deleted users who are yet to be swept are left out. Suspended ones stay, as in every count.
local function count_actors(shard, group)
  local key = group.actors_key
  local count = group.count or redis.call('ZCARD', key) - redis.call('ZCOUNT', key, '-inf', 0)
  for user in pairs(key and shard.gone or {}) do
    count = count - (tonumber(redis.call('ZSCORE', key, user) or 0) > 0 and 1 or 0)
  end
  return count
end

-- A kind that many hold is taken to have an actor among them.
local function has_actor(shard, group, kind)
  local reactors = redis.call('ZREVRANGE', Reactions.reactors_key(shard, group.post, kind), 0, MAX_REACTORS_TRIED)
  Work.spend(shard, 5 + #reactors)
  for at, stamp in ipairs(reactors[1] and redis.call('ZMSCORE', group.actors_key, unpack(reactors)) or {}) do
    if stamp and tonumber(stamp) > 0 and not Visibility.of(shard, me).hides(reactors[at]) then
      return true
    end
  end
  return #reactors > MAX_REACTORS_TRIED
end

local function kinds_of(shard, group)
  local all, kinds = group.type == 'reaction' and Reactions.kinds(shard, group.post) or {}, {}
  for _, kind in ipairs(all) do
    kinds[#kinds + 1] = (#all == 1 or has_actor(shard, group, kind)) and kind or nil
  end
  return kinds
end

-- The data is the newest actor's, and is hidden with them.
local function payload_of(shard, name, group)
  local payload = redis.call('HGET', Shard.key(shard, 'payloads', me), name)
  local newest = redis.call('ZREVRANGEBYSCORE', group.actors_key, '+inf', '(0', 'LIMIT', 0, 1)[1]
  return newest == group.actors[1] and payload or payload:match('[^\t]*\t')
end

local function add_group(shard, name, group)
  local is_app = group.type == 'app'
  local payload = is_app and payload_of(shard, name, group) or group.type
  add(payload)
  add(group.time)
  add(redis.call('ZSCORE', Shard.key(shard, 'unread', me), name) and '1' or '0')
  add(digits(count_actors(shard, group)))
  add(kinds_of(shard, group))
  Views.append_people(shard, reply, group.actors)
  add(is_app and redis.call('HGET', Shard.key(shard, 'linked', me), name) or '')
  add(group.post and '1' or '0')
  if group.post then
    Posts.append(shard, reply, group.post, Visibility.of(shard, me).hides)
    Views.append_person(shard, reply, group.post.author)
  end
  Work.spend(shard, 10 + #payload / 256)
end

for _, shard in ipairs(ctx.shards) do
  for _, name in ipairs(shard.input) do
    if Work.is_spent(ctx) then
      break
    end
    local group = Shown.group(shard, name, MAX_ACTORS_SHOWN)
    add(name)
    add(group and '1' or '0')
    if group then
      add_group(shard, name, group)
    end
  end
end
return Visibility.question(ctx) or reply
