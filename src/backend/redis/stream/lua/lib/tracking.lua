-- @include time

-- For every script that deals with one group. docs/internals/storage-streams.md describes the keys.
-- KEYS: the stream; the stem of the group's keys, which is never a key itself
-- ARGV: the group; the consumer's name; its instance; then the script's own
local stream, group, name, instance = KEYS[1], ARGV[1], ARGV[2], ARGV[3]

-- `key.waiting` is the group's key of the kind 'waiting'.
local key = setmetatable({}, {
  __index = function(known, kind)
    known[kind] = KEYS[2] .. kind
    return known[kind]
  end,
})

local now = server_time()

-- The score of a waiting entry that goes before all retries.
local URGENT = 0

local function read_record(padded)
  local json = redis.call('HGET', key.records, padded)
  return json and cjson.decode(json)
end

local function new_record()
  return { failures = 0, stalls = 0, retriedAt = '' }
end

local function unqueue(padded)
  redis.call('ZREM', key.waiting, padded)
  redis.call('ZREM', key.suspects, padded)
  if redis.call('ZREM', key.leased, padded) == 1 then
    redis.call('SREM', key.running, padded)
  end
end

-- A tracked entry that is not held is in exactly one queue: waiting, suspects or leased.
local function track(padded, record, queue, score, token)
  record.token, record.owner, record.dueAt = token, token and name, nil
  unqueue(padded)
  redis.call('HSET', key.records, padded, cjson.encode(record))
  redis.call('ZADD', key.tracked, 0, padded)
  redis.call('ZADD', queue, digits(score), padded)
end

local function untrack(padded, record)
  unqueue(padded)
  redis.call('HDEL', key.records, padded)
  redis.call('ZREM', key.tracked, padded)
  if record.replayed then
    redis.call('HDEL', key.bodies, padded)
  end
end

local member = instance .. ' ' .. name

local function has_namesake()
  for _, other in ipairs(redis.call('ZRANGE', key.members, 0, -1)) do
    if other ~= member and string.match(other, '^%S+ (.*)$') == name then
      return true
    end
  end
  return false
end
