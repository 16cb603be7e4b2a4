#!lua flags=allow-oom
-- @effect repeatable
-- @include stream/group, stream/wakeup

-- Sends the wake-up signal, which ends the long wait of every idle consumer of the stream.
local group = Group.open(KEYS, ARGV)
-- The key may have been deleted under those who wait on it.
Wakeup.last(group.stream_stem)
Wakeup.send(group.stream_stem)
