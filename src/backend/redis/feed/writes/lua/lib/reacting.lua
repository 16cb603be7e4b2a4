-- @include feed/context, feed/writes/indexes

-- A *mark* is a reaction, or a repost, whose kind is ''. Its name is `<generation>\t<kind>`, and it has two halves, both in
-- the post's shard: `marked:<name>` has its users by time, and `marks:<user>` has the names. A count is the size of
-- such a set, copied into the generation's hash so that a page need not ask for each.
--
-- A repost is also on the user's timeline `reposts:<user>` in that shard, of which `reposted` is the index.

local function mark_name(generation, kind)
  return generation .. '\t' .. kind
end

local function reaction_counts(generation)
  return cjson.decode(redis.call('HGET', key('life', generation), 'reactions') or '{}')
end

local function recount(generation, kind)
  local count = redis.call('ZCARD', key('marked', mark_name(generation, kind)))
  if redis.call('EXISTS', key('life', generation)) == 0 then
    return
  elseif kind == '' then
    redis.call('HSET', key('life', generation), 'reposts', count)
  else
    local counts = reaction_counts(generation)
    counts[kind] = count > 0 and count or nil
    redis.call('HSET', key('life', generation), 'reactions', cjson.encode(counts))
  end
end

local function has_mark(user, generation, kind)
  return generation and redis.call('ZSCORE', key('marked', mark_name(generation, kind)), user)
end

local function add_mark(user, generation, kind, time)
  redis.call('ZADD', key('marked', mark_name(generation, kind)), time, user)
  redis.call('ZADD', key('marks', user), 0, mark_name(generation, kind))
  recount(generation, kind)
end

local function remove_mark(user, generation, kind)
  redis.call('ZREM', key('marked', mark_name(generation, kind)), user)
  redis.call('ZREM', key('marks', user), mark_name(generation, kind))
  recount(generation, kind)
end

local function unlist_repost(user, id)
  take_off_timeline('reposts', reposted, user, { id })
end
