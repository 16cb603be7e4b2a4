#!lua flags=allow-oom
-- @effect repeatable
-- @include stream/group, stream/members, stream/rates, stream/status

-- Records that entries have started, which turns their reserved permits into lines of the log.
-- ARGV, after the options: their ids
-- Reply: the queue status
local group = Group.open(KEYS, ARGV)
Rates.count_starts(group, { unpack(ARGV, 2) })
return Status.reply(group, Status.of(group, Members.rules(group)))
