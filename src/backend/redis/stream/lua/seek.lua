#!lua flags=allow-oom
-- @effect once
-- @include stream/add-times, stream/bell, stream/group, stream/operating, stream/tracking

-- Moves the group, and forgets what it had waiting or held.
-- ARGV: 'id' and the id after which it is to read, or 'time' and the time from which it is to
if not has_group() then
  return NO_GROUP
end
local position = ARGV[5]
if ARGV[4] == 'time' then
  position = add_times.last_id_before(stream, add_times.key(stream_stem), tonumber(position))
end
redis.call('XGROUP', 'SETID', stream, group, position)
disown()
ring(bell)
