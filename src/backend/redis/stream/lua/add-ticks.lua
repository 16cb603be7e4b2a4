#!lua flags=
-- @effect repeatable
-- @include time, stream/group, stream/keys, stream/ticks, stream/timers

-- Of all the processes that have found a schedule due, only the first finds it still standing where it was.
-- Options: TickOptions
local keys, options = Keys.of_stream(KEYS[2]), cjson.decode(ARGV[1])
local name, definition = options.name, options.definition
if tonumber(redis.call('ZSCORE', keys.schedule_ticks, name)) ~= options.from or redis.call('HGET', keys.schedules, name) ~= definition then
  return
end
redis.call('ZADD', keys.schedule_ticks, digits(options.next), name)
if not options.ticks[1] then
  return
end

local now, body, words = server_time(), redis.call('HGET', keys.schedule_bodies, name), {}
local groups = cjson.decode(definition).missed ~= 'all' and Group.all(KEYS, now) or {}
local ids = groups[1] and Ticks.replace(groups, cjson.decode(redis.call('HGET', keys.schedule_entries, name) or '[]'), now) or {}
for _, tick in ipairs(options.ticks) do
  ids[#ids + 1] = Timers.add(KEYS[1], body, digits(tick), words)
end
if groups[1] then
  redis.call('HSET', keys.schedule_entries, name, cjson.encode(ids))
end
