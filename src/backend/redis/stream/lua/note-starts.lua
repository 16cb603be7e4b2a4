#!lua flags=allow-oom
-- @effect repeatable
-- @include time, stream/limits, stream/outlook, stream/tracking

-- Records that entries have started by now, in place of the later time that their claim allowed for.
-- ARGV: for each entry its id, its lease token and its rate's label; then the rules
-- Reply: the outlook
local rules, labels = read_rules(ARGV[#ARGV]), {}
for at = 4, #ARGV - 1, 3 do
  labels[ARGV[at + 2]] = true
  redis.call('ZADD', starts_key(ARGV[at + 2]), digits(now), ARGV[at + 1] .. ' ' .. ARGV[at])
end
for label in pairs(labels) do
  local latest = tonumber(redis.call('ZRANGE', starts_key(label), 0, 0, 'REV', 'WITHSCORES')[2])
  keep_log(label, latest + rules.per)
  if rules.by then
    redis.call('ZADD', key.throttled, 'XX', digits(now + rate_wait(rules, label)), label)
  end
end
-- More than there were starts, so that logs by key go faster than they come.
if rules.by then
  drop_logs(digits(now), #ARGV)
end
return outlook_reply(outlook(rules))
