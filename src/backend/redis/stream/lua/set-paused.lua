#!lua flags=allow-oom
-- @effect repeatable
-- @include time, stream/group, stream/wakeup

-- Options: isPaused. Resuming also ends a pause that a handler asked for
local group, options = Group.named(KEYS, ARGV)
Group.require_existing(group)
if options.isPaused then
  redis.call('SET', group.keys.paused, digits(group.now), 'NX')
else
  redis.call('DEL', group.keys.paused, group.keys.paused_until)
end
Wakeup.send(group.stream_stem)
