#!lua flags=allow-oom
-- @effect repeatable
-- @include time, feed/shard, feed/work, feed/call, feed/reads/visibility, feed/inbox/groups, feed/inbox/badge
-- @include feed/inbox/shown

-- Judges the unread groups in this shard's part of `me`'s inbox again, oldest first (lib/badge.lua). Any number of
-- recounts may run at once: each stores what is true at that moment, and at its end the stamp at which it began.
--
-- Options: `isForced` by a change in another shard; `began` and `after`, as the last reply gave them
-- Reply: ok | again, the stamp at which the recount began, the stamp of the last group that it has judged
local ctx, options = Call.open(KEYS, ARGV)
local early = Call.begin(ctx)
local me = ctx.me
local unread = Shard.key(ctx, 'unread', me)
if early or redis.call('EXISTS', unread) == 0 then
  return early or { 'ok' }
end

local rows = {}
if options.after or options.isForced or Badge.is_stale(ctx, Badge.judged_at(ctx), true) then
  rows = redis.call('ZRANGEBYSCORE', Shard.key(ctx, 'inbox', me), '(' .. (options.after or 0), '+inf', 'WITHSCORES')
end
local verdicts, last = {}, nil
for at = 1, #rows, 2 do
  if Work.is_spent(ctx) and rows[at + 1] ~= rows[at - 1] then
    last = rows[at - 1]
    break
  end
  local stamp = tonumber(redis.call('ZSCORE', unread, rows[at]))
  if stamp then
    local group, post = Shown.group(ctx, rows[at], 1)
    verdicts[#verdicts + 1] = { name = rows[at], stamp = stamp, is_shown = group ~= nil, post = post }
  end
  Work.spend(ctx, 10)
end
if Visibility.question(ctx) then
  return Visibility.question(ctx)
end

local now = Shard.stamp(ctx)
local began = options.began or now
for _, verdict in ipairs(verdicts) do
  if verdict.is_shown ~= (verdict.stamp > 0) then
    redis.call('ZADD', unread, digits(-verdict.stamp), verdict.name)
  end
  -- An import and a migration leave this out.
  Groups.depend_on(ctx, me, verdict.post, now)
end
if last then
  return { 'again', began, last }
end
redis.call('ZADD', Shard.key(ctx, 'depends', me), began, Badge.RECOUNTED)
return { 'ok' }
