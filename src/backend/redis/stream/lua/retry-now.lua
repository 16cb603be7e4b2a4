#!lua flags=allow-oom
-- @effect once
-- @include time, stream/entries, stream/group, stream/wakeup

-- Makes waiting retries due.
-- Options: most, how many to take if no id follows
-- ARGV, after those: ids, each once
-- Reply: how many; how many others are not due yet
local group, options = Group.open(KEYS, ARGV)
Group.require_existing(group)
local later, chosen = '(' .. digits(group.now), {}
local named = ARGV[2] and Entries.load(group, { unpack(ARGV, 2) })
  or Entries.load_padded(group, redis.call('ZRANGE', group.keys.ready, later, '+inf', 'BYSCORE', 'LIMIT', 0, options.most))
for _, entry in ipairs(named) do
  if entry.state == 'retrying' then
    entry.record.dueAt, chosen[#chosen + 1] = math.min(entry.record.dueAt, group.now), entry
  end
end
Entries.move(group, chosen, 'retrying')
Wakeup.send(group.stream_stem)
return { #chosen, redis.call('ZCOUNT', group.keys.ready, later, '+inf') }
