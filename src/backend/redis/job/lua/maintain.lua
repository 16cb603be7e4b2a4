#!lua flags=allow-oom
-- @effect repeatable
-- @include job/ids, job/jobs, job/lifecycle, job/queue, job/rates, job/status, job/tenants, job/writes

-- Does a batch of all that time brings: due and expired jobs, the end of `keep`, and the ends of dedupes and limits.
-- It also names the due schedules, whose ticks only the client can work out, and lends it the outbox's messages.
-- Reply: the time; how many timers were due; the ms until there is more to do, or nil; { name, timing, where it
--        stands } for each due schedule; { id, message, value } for each message
local queue = Queue.open(KEYS)
local keys, now = queue.keys, queue.now
local BATCH, MAX_SCHEDULES, MAX_MESSAGE_BYTES = 300, 50, 2 * 1024 * 1024
-- A message that has not been taken within this is carried again.
local MESSAGE_LEASE = 1000

-- Gives the time at which the next job is to be removed.
local function remove_unkept()
  local runs, next_at = {}, math.huge
  for kind in pairs(queue.summary.kinds) do
    for _, state in ipairs({ 'completed', 'failed', 'cancelled', 'expired' }) do
      local index = Jobs.index_key(queue, state, kind)
      local due = math.min(redis.call('ZLEXCOUNT', index, '-', '(' .. Jobs.moment(now + 1)), BATCH - #runs)
      for at, member in ipairs(redis.call('ZRANGE', index, 0, due)) do
        if at <= due then
          runs[#runs + 1] = Jobs.run_of(member)
        else
          next_at = math.min(next_at, tonumber(string.sub(member, 1, -Jobs.RUN_LENGTH - 1)))
        end
      end
    end
  end
  Jobs.fetch(queue, runs)
  for _, run in ipairs(runs) do
    Lifecycle.remove(queue, queue.jobs[run])
  end
  return next_at
end

local function lend_messages()
  local messages, bytes = {}, 0
  for _, id in ipairs(Queue.up_to(keys.outbox, now, BATCH)) do
    if bytes < MAX_MESSAGE_BYTES then
      local child = Jobs.load(queue, id)
      local value = child and Jobs.outcome(queue, child, id) or ''
      messages[#messages + 1], bytes = { id, redis.call('HGET', keys.messages, id), value }, bytes + #value
      Writes.member(queue.writes, keys.outbox, id, now + MESSAGE_LEASE)
    end
  end
  return messages
end

local function due_schedules()
  local schedules = {}
  for at, name in ipairs(Queue.up_to(keys.ticks, now, MAX_SCHEDULES)) do
    schedules[at] = { name, cjson.decode(redis.call('HGET', keys.schedules, name)).timing, redis.call('ZSCORE', keys.ticks, name) }
  end
  return schedules
end

if Status.maintenance_wait(queue) ~= 0 then
  return { now, 0, Status.maintenance_wait(queue) or false, {}, {} }
end
local timers = Lifecycle.catch_up_all(queue, BATCH)
local next_at = remove_unkept()
Ids.end_dedupes(queue, BATCH)
Rates.drop_ended(queue, BATCH)
local messages = lend_messages()
Writes.flush(queue.writes)

for _, kind in ipairs({ 'timers', 'dedupes', 'logs', 'outbox', 'ticks' }) do
  next_at = math.min(next_at, Queue.lowest_score(keys[kind]))
end
next_at = math.min(next_at, Tenants.next_release(queue))
queue.summary.maintainAt, queue.is_changed = next_at < math.huge and math.max(next_at, now) or nil, true
Jobs.flush(queue)
return { now, timers + #messages, Status.maintenance_wait(queue) or false, due_schedules(), messages }
