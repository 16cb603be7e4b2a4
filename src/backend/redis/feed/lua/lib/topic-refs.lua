-- @include feed/shard, feed/events

-- An entry of a stream cannot be edited, and retries and dead letters copy it. So an event holds no topic, only a
-- reference into its user's `topic-names`, which goes with the user. A reference is a digest of the name and the
-- user's `life`, which is random and goes too, so that nobody can then find the name by trying likely ones.
local REF_DIGITS = 16

-- The references to these names, for an event of a user of this shard.
local function topic_refs(user, names)
  local refs = {}
  local life = events and names and names[1] and redis.call('HGET', key('user', user), 'life')
  for at, name in ipairs(life and names or {}) do
    refs[at] = redis.sha1hex(life .. name):sub(1, REF_DIGITS)
    redis.call('HSET', key('topic-names', user), refs[at], name)
  end
  return refs
end
