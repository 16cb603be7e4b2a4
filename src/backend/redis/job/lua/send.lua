#!lua flags=
-- @effect once
-- @include job/ids, job/jobs, job/lifecycle, job/queue, job/steps

-- Keeps a signal until a step takes it.
-- ARGV: { name, id, run }; the signal's name; its data
-- Reply: 'sent', 'ended', or the limit that refuses it: 'signals' or 'bytes'
local queue, name, data = Queue.open(KEYS), ARGV[2], ARGV[3]
local MAX_UNREAD = 1000
local job = Ids.find(queue, cjson.decode(ARGV[1]))
if not job or job.endedAt or Lifecycle.has_expired(queue, job) then
  return 'ended'
end
local signals = Jobs.step_key(queue, 'signals', job.run)
if redis.call('LLEN', signals) >= MAX_UNREAD then
  return 'signals'
elseif (job.bytes or 0) + #data > Steps.MAX_BYTES then
  return 'bytes'
end

local number = Queue.next_number(queue)
redis.call('RPUSH', signals, cjson.encode({ name = name, at = queue.now, number = number }))
redis.call('HSET', Jobs.step_key(queue, 'inbox', job.run), number, data)
job.bytes = (job.bytes or 0) + #data
Jobs.save(queue, job)
local is_awaited = job.state == 'running'
for _, awaited in ipairs(job.signals or {}) do
  is_awaited = is_awaited or awaited == name
end
if is_awaited then
  Lifecycle.wake(queue, job)
end
Jobs.flush(queue)
return 'sent'
