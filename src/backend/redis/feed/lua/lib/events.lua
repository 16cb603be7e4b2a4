-- @include time, feed/shard, feed/users

-- For every script that commits a change. A store with events adds to its call:
--
-- KEYS[3]        the events stream, or this shard's outbox for it
-- the last ARGV  the store's prefix, and the event's id
--
-- A store that knows of no stream gives the shard's `has-events` as KEYS[3]. An import gives no KEYS[3].
local Events = {}

local REF_DIGITS, BUCKET_DIGITS = 16, 2

-- Takes those off `args`. Gives the reply to send if the store has a stream of which this call does not know.
function Events.open(ctx, keys, args)
  if keys[3] == ctx.root .. 'has-events' then
    return redis.call('EXISTS', keys[3]) == 1 and { 'has_events' } or nil
  elseif keys[3] then
    local id = table.remove(args)
    ctx.events = { key = keys[3], id = id, store = table.remove(args) }
  end
end

-- Appends an event with the given names and values. A value is a string, a number, a boolean or a list, and is left
-- out if it is nil or an empty list. The event comes before the change itself: a script that fails keeps what it has
-- written, and this is the write that a wrong type or an ACL can fail.
function Events.emit(ctx, type_name, ...)
  local events = ctx.events
  if not events then
    return
  end
  local given, json_fields = { ... }, '{"version":"json","at":"json"'
  local fields =
    { 'type', type_name, 'id', events.id, 'version', '1', 'store', events.store, 'at', digits(Shard.now(ctx)) }
  for at = 1, select('#', ...), 2 do
    local name, value = given[at], given[at + 1]
    if type(value) == 'table' then
      value = value[1] and value
    end
    if value ~= nil and type(value) ~= 'string' then
      value = type(value) == 'number' and digits(value) or cjson.encode(value)
      json_fields = json_fields .. ',"' .. name .. '":"json"'
    end
    if value ~= nil then
      fields[#fields + 1], fields[#fields + 2] = name, value
    end
  end
  fields[#fields + 1], fields[#fields + 2] = '__feedwire', json_fields .. '}'
  redis.call('XADD', events.key, '*', unpack(fields))
  events.id = redis.sha1hex(events.id):sub(1, #events.id)
end

-- An entry of a stream cannot be edited, and retries and dead letters copy it. So an event holds no topic, only a
-- reference into its user's `topic-names`, which goes with the user. A reference is a digest of the name and the
-- user's generation, which is random and goes too, so that nobody can then find the name by trying likely ones.
function Events.topic_refs(ctx, id, names)
  local refs, user = {}, ctx.events and names[1] and Users.read(ctx, id)
  for at, name in ipairs(user and names or {}) do
    refs[at] = redis.sha1hex(user.generation .. name):sub(1, REF_DIGITS)
    redis.call('HSET', Shard.key(ctx, 'topic-names', id), refs[at], name)
  end
  return refs
end

-- The references in the events of a user who is deleted. Each is only one of 256 *buckets* of topics, which tells no
-- name, but shows `live` whose homes may have had the post (feed/live/change.rs).
function Events.topic_buckets(_, topic_keys)
  local buckets = {}
  for at, key in ipairs(topic_keys) do
    buckets[at] = redis.sha1hex(key):sub(1, BUCKET_DIGITS)
  end
  return buckets
end

return Events
