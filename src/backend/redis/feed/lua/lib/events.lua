-- @include time, feed/shard

-- For every script that commits a change. A store with events adds to its call:
--
-- KEYS[3]        the events stream, or this shard's outbox for it
-- the last ARGV  the store's prefix, and the event's id
--
-- A store that knows of no stream gives the shard's `has-events` as KEYS[3]. If that is set, the reply is
-- `has_events`, and nothing has changed. An import gives no KEYS[3].
local events = KEYS[3]
if events == root .. 'has-events' then
  if redis.call('EXISTS', events) == 1 then
    return { 'has_events' }
  end
  events = nil
end
local event_id = events and table.remove(ARGV)
local store_prefix = events and table.remove(ARGV)

-- Appends an event with the given names and values. It comes before the change itself: a script
-- that fails keeps what it has written, and this is the write that a wrong type or an ACL can fail.
-- `marks` names the fields that hold JSON, each as `,"name":"json"`.
local has_appended = false

local function append_event(kind, marks, ...)
  if not events then
    return
  elseif has_appended then
    event_id = redis.sha1hex(event_id):sub(1, #event_id)
  end
  has_appended = true
  local at = digits(server_time())
  local fields = { 'type', kind, 'id', event_id, 'version', '1', 'store', store_prefix, 'at', at, ... }
  fields[#fields + 1] = '__feedwire'
  fields[#fields + 1] = '{"version":"json","at":"json"' .. marks .. '}'
  redis.call('XADD', events, '*', unpack(fields))
end

local function emit(kind, ...)
  append_event(kind, kind == 'post.published' and ',"createdAt":"json"' or '', ...)
end
