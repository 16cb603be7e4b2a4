-- @include replies, time, stream/ids, stream/keys

-- One group of one stream, as the other libraries take it: { stream, stream_stem, name, stem, keys, now }. In a
-- consumer's script it also has `member`: { name, instance, concurrency, rules }.
--
-- These scripts declare two keys: the stream, and the stem of the keys beside it, which is never a key itself. Their
-- first argument is their options as JSON, of which `group` and `member` are read here.
local Group = {}

local function group_of(declared, name, now)
  local stem = declared[2] .. name .. ':'
  return { stream = declared[1], stream_stem = declared[2], name = name, stem = stem, keys = Keys.of_group(stem), now = now }
end

-- Gives the group and the script's options, for a script that reads no record.
function Group.named(declared, arguments)
  local options = cjson.decode(arguments[1])
  local group = group_of(declared, options.group, server_time())
  group.member = options.member
  return group, options
end

-- Whether the group has data in format 1, or any of the further keys.
function Group.is_outdated(group, ...)
  local stem = group.stem
  return redis.call('EXISTS', stem .. 'records', stem .. 'waiting', stem .. 'held', stem .. 'letters', stem .. 'turns', stem .. 'former', ...) > 0
    or redis.call('TYPE', group.keys.members).ok == 'zset'
end

function Group.is_ready(group)
  return not Group.is_outdated(group, group.keys.discarding)
end

-- Ends the script if prepare.lua has work to do first. The client then runs that, and sends the script again.
function Group.require_ready(group)
  if not Group.is_ready(group) then
    error(redis.error_reply('UNREADY The group must be prepared'))
  end
end

-- As `named`, for any other script.
function Group.open(declared, arguments)
  local group, options = Group.named(declared, arguments)
  Group.require_ready(group)
  return group, options
end

-- Every group of the stream, each with `info`.
function Group.all(declared, now)
  local groups = {}
  for at, row in ipairs(redis.call('EXISTS', declared[1]) == 1 and redis.call('XINFO', 'GROUPS', declared[1]) or {}) do
    groups[at] = group_of(declared, row[2], now)
    groups[at].info = by_name(row)
  end
  return groups
end

-- The group's row of XINFO GROUPS, or nil if there is no such group.
function Group.info(group)
  for _, row in ipairs(group.info and {} or redis.pcall('XINFO', 'GROUPS', group.stream)) do
    if row[2] == group.name then
      group.info = by_name(row)
    end
  end
  return group.info
end

function Group.require_existing(group)
  return Group.info(group) or error(redis.error_reply('NOGROUP No such stream or group'))
end

-- The last id that the group has read.
function Group.position(group)
  return Group.require_existing(group)['last-delivered-id']
end

-- Rows of XPENDING.
function Group.pending_after(group, id, count)
  return id == Ids.HIGHEST and {} or redis.call('XPENDING', group.stream, group.name, '(' .. id, '+', count)
end

-- The name of the consumer under which an entry is pending, if it is.
function Group.pending_under(group, id)
  local row = redis.pcall('XPENDING', group.stream, group.name, id, id, 1)[1]
  return row and row[2]
end

function Group.first_unread(group)
  local entry = Group.info(group) and Ids.entries_after(group.stream, Group.position(group), '+', 1)[1]
  return entry and entry[1]
end

-- Whether the group is paused, and for how many more ms if the pause has an end.
function Group.pause(group)
  local paused, paused_until = unpack(redis.call('MGET', group.keys.paused, group.keys.paused_until))
  if paused then
    return true
  end
  local left = (tonumber(paused_until) or 0) - group.now
  return left >= 0, left + 1
end

-- The end of a pause has no TTL, since a volatile-* eviction policy could then drop it.
function Group.forget_ended_pause(group)
  if (tonumber(redis.call('GET', group.keys.paused_until)) or math.huge) < group.now then
    redis.call('DEL', group.keys.paused_until)
  end
end

return Group
