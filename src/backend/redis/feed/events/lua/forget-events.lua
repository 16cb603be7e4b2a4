#!lua flags=allow-oom
-- @effect repeatable

-- Deletes a deleted user's events that were stored with a handle or topics in them, as none is now. The first call
-- on a stream starts an index of such entries, up to the stream's end at that moment, so the stream is read only once.
--
-- KEYS  the stream; the stem of its side keys, which is never a key itself
-- ARGV  the store's prefix, the user's id
-- Reply: ok | again
local BATCH = 500
local stream, index, progress = KEYS[1], KEYS[2] .. 'personal', KEYS[2] .. 'personal-scan'

local function event_of(entry)
  local event = {}
  for at = 1, #entry[2], 2 do
    event[entry[2][at]] = entry[2][at + 1]
  end
  return event
end

-- Says whether there may be more to index.
local function index_batch(from, last)
  local entries = redis.call('XRANGE', stream, from, last, 'COUNT', BATCH)
  for _, entry in ipairs(entries) do
    local event = event_of(entry)
    local user = event.topics and event.authorId or (event.handle or event.topic) and event.userId
    if user and event.store and event.version == '1' then
      redis.call('ZADD', index, 0, event.store .. '\t' .. user .. '\t' .. entry[1])
    end
  end
  local has_more = #entries == BATCH
  redis.call('HSET', progress, 'last', last, 'from', has_more and '(' .. entries[BATCH][1] or '')
  return has_more
end

-- A group may have yet to read of the deletion, so that event is appended again, with the same id.
local function repeat_without_handle(entry)
  local fields = {}
  for at = 1, #entry[2], 2 do
    if entry[2][at] ~= 'handle' then
      fields[#fields + 1], fields[#fields + 2] = entry[2][at], entry[2][at + 1]
    end
  end
  redis.call('XADD', stream, '*', unpack(fields))
end

local from, last = unpack(redis.call('HMGET', progress, 'from', 'last'))
if not last then
  local newest = redis.call('XREVRANGE', stream, '+', '-', 'COUNT', 1)[1]
  from, last = '-', newest and newest[1] or '0-0'
end
if from ~= '' and index_batch(from, last) then
  return { 'again' }
elseif not redis.call('XRANGE', stream, '-', last, 'COUNT', 1)[1] then
  redis.call('UNLINK', index)
  return { 'ok' }
end

local owner = ARGV[1] .. '\t' .. ARGV[2]
local members = redis.call('ZRANGE', index, '[' .. owner .. '\t', '(' .. owner .. '\n', 'BYLEX', 'LIMIT', 0, BATCH)
for _, member in ipairs(members) do
  local id = member:sub(#owner + 2)
  local entry = redis.call('XRANGE', stream, id, id)[1]
  if entry and event_of(entry).type == 'user.deleted' then
    repeat_without_handle(entry)
  end
  redis.call('XDEL', stream, id)
  redis.call('ZREM', index, member)
end
return { #members == BATCH and 'again' or 'ok' }
