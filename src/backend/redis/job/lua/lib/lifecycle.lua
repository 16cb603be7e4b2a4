-- @include job/ids, job/jobs, job/outbox, job/queue, job/rates, job/tenants, job/writes, time

-- What happens to a job, from its add to its deletion.
--
-- A lease is apart from the state: a job that is cancelled while it runs has ended, but keeps its slot and its id
-- until its handler returns or its lease expires. `proceed` does whatever had to wait for that, or for a cleanup.
local Lifecycle = {}

local KEEP_COMPLETED, KEEP_FAILED = 3600 * 1000, 30 * 24 * 3600 * 1000
local STALLED = cjson.encode({
  name = 'FeedwireError',
  code = 'stalled',
  message = 'stalled: workers kept dying or hanging while they held this job. See maxStalls.',
})

-- Puts a job that is due in line, unless something must end first.
function Lifecycle.admit(queue, job)
  Jobs.move(queue, job, (job.isBehind or job.token or job.cleanup) and 'blocked' or 'waiting')
end

local function unblock(queue, job)
  job.isBehind = nil
  Jobs.save(queue, job)
  if job.state == 'blocked' then
    Lifecycle.admit(queue, job)
  end
end

local function proceed(queue, job)
  if job.token then
    return
  end
  local cleanup = Jobs.load(queue, job.cleanup)
  if cleanup and cleanup.isBehind then
    unblock(queue, cleanup)
  end
  local follower = job.id and job.endedAt and Ids.release(queue, job)
  if follower then
    unblock(queue, follower)
  end
  if job.state == 'blocked' then
    Lifecycle.admit(queue, job)
  elseif job.state == 'removed' and not cleanup and not job.isUnreported then
    Jobs.delete(queue, job)
    if job.id then
      Ids.forget(queue, job)
    end
  end
end

-- For a cleanup that has run, or a dead one that is no longer kept.
local function drop_cleanup(queue, cleanup)
  local job = Jobs.load(queue, cleanup.of)
  Jobs.delete(queue, cleanup)
  job.cleanup = nil
  Jobs.save(queue, job)
  proceed(queue, job)
end

-- Only a worker knows whether there is an onFailure, so every job that does not complete gets a cleanup.
local function add_cleanup(queue, job)
  job.cleanup = '0' .. string.upper(string.sub(redis.sha1hex(job.run), 1, Jobs.RUN_LENGTH - 1))
  local cleanup = {
    runs = { job.cleanup },
    of = job.run,
    name = job.name,
    tenant = job.tenant,
    level = job.level,
    keepFailed = job.keepFailed,
    headers = job.headers,
    isBehind = true,
    ending = { id = job.id or job.run, state = job.state, error = Jobs.outcome(queue, job, job.run) },
  }
  Jobs.stamp(queue, job.cleanup, job.run)
  Jobs.create(queue, cleanup)
  Lifecycle.admit(queue, cleanup)
end

-- Without an outcome, the job keeps its last error.
function Lifecycle.finish(queue, job, state, outcome)
  local is_completed = state == 'completed'
  -- A job that was retried meanwhile waits for its cleanup, which must not stay as a dead letter.
  if job.of and (is_completed or not Jobs.load(queue, job.of).endedAt) then
    return drop_cleanup(queue, job)
  end
  if outcome then
    Jobs.set_outcome(queue, job, job.run, outcome)
  end
  job.endedAt = queue.now
  job.keepUntil = queue.now + (is_completed and (job.keepCompleted or KEEP_COMPLETED) or job.keepFailed or KEEP_FAILED)
  Jobs.move(queue, job, state)
  if job.parent then
    Outbox.report_end(queue, job)
  end
  if not is_completed and not job.of and not job.cleanup then
    add_cleanup(queue, job)
  end
  proceed(queue, job)
end

-- The members of `leases` for the job's runs. The token starts with its worker's instance.
local function leases_of(job)
  local leases, runs, token = {}, job.runs, job.token
  for at = 1, #runs do
    leases[at] = runs[at] .. token
  end
  return leases
end

function Lifecycle.start(queue, job, token)
  Jobs.move(queue, job, 'new')
  job.token, job.startedAt, job.isWoken = token, job.startedAt or queue.now, nil
  job.attempts = (job.attempts or 0) + (job.resumes and 0 or 1)
  Jobs.move(queue, job, 'running')
  Tenants.count_running(queue, job.tenant or '', #job.runs)
  Rates.reserve(queue, job)
  Writes.members(queue.writes, queue.keys.leases, leases_of(job), digits(queue.now))
end

-- Its calls are forgotten once no attempt can add a child, so a retry of the job makes them afresh.
local function cancel_children(queue, job)
  if job.children then
    Outbox.cancel_children(queue, job)
    if not job.token then
      local calls = Jobs.step_key(queue, 'calls', job.run)
      for _, call in ipairs(redis.call('HVALS', calls)) do
        job.children = job.children - cjson.decode(call).count
      end
      Jobs.save(queue, job)
      redis.call('UNLINK', calls)
    end
  end
end

-- Ends the lease. True if the job still awaits that attempt's verdict, which the caller must then give.
function Lifecycle.release(queue, job, may_have_started)
  local leases = leases_of(job)
  if job.hasPermit then
    Rates.release(queue, job, may_have_started)
  end
  Writes.members(queue.writes, queue.keys.leases, leases, false)
  Tenants.count_running(queue, job.tenant or '', -#job.runs)
  job.token = nil
  if job.state == 'running' then
    return true
  end
  Writes.members(queue.writes, queue.keys.aborted, leases, false)
  Jobs.save(queue, job)
  cancel_children(queue, job)
  proceed(queue, job)
  return false
end

-- Puts a job that is not in line into a state with a timer. `resumes` says that its next start is no new attempt.
function Lifecycle.postpone(queue, job, state, due_at, resumes)
  job.dueAt, job.resumes = due_at, resumes or nil
  if due_at and due_at <= queue.now then
    Lifecycle.admit(queue, job)
  else
    Jobs.move(queue, job, state)
  end
end

-- For a job that was claimed, and whose handler was never called.
function Lifecycle.hand_back(queue, job)
  Jobs.move(queue, job, 'new')
  job.attempts = job.attempts - (job.resumes and 0 or 1)
  job.startedAt = job.attempts > 0 and job.startedAt or nil
  Lifecycle.admit(queue, job)
end

-- Takes a job from a worker that is gone. With `max_stalls` that counts as a stall. True if the job has failed of it.
function Lifecycle.reclaim(queue, job, max_stalls)
  if not Lifecycle.release(queue, job, max_stalls ~= nil) then
    return false
  elseif not max_stalls then
    Lifecycle.hand_back(queue, job)
    return false
  end
  job.stalls, job.resumes = (job.stalls or 0) + 1, true
  if job.stalls > max_stalls then
    Lifecycle.finish(queue, job, 'failed', STALLED)
    return true
  end
  job.isPoison = job.stalls == max_stalls or nil
  Lifecycle.admit(queue, job)
  return false
end

function Lifecycle.cancel(queue, job)
  if job.endedAt then
    return false
  end
  if job.token then
    Writes.members(queue.writes, queue.keys.aborted, leases_of(job), '0')
    queue.has_news = true
  end
  cancel_children(queue, job)
  Lifecycle.finish(queue, job, 'cancelled')
  return true
end

-- Runs a job that has not completed again, or a dead cleanup.
function Lifecycle.retry(queue, job)
  if not job.endedAt or job.state == 'completed' or Ids.is_held_by_another(queue, job) then
    return false
  end
  Jobs.move(queue, job, 'new')
  job.endedAt, job.keepUntil, job.startedAt, job.dueAt, job.expiresAt = nil, nil, nil, nil, nil
  job.attempts, job.failures, job.stalls, job.isPoison, job.resumes = nil, nil, nil, nil, nil
  job.round = (job.round or 0) + 1
  Jobs.set_outcome(queue, job, job.run, '')
  Writes.field(queue.writes, queue.keys.progress, job.run, false)
  if job.id then
    Ids.take(queue, job)
  end
  Lifecycle.admit(queue, job)
  local cleanup = Jobs.load(queue, job.cleanup)
  if cleanup and cleanup.endedAt then
    drop_cleanup(queue, cleanup)
  end
  return true
end

-- Something that a step may be waiting for has come. An attempt that is running may already have looked for it.
function Lifecycle.wake(queue, job)
  if job.state == 'sleeping' then
    Lifecycle.admit(queue, job)
  elseif job.state == 'running' then
    job.isWoken = true
    Jobs.save(queue, job)
  end
end

function Lifecycle.has_expired(queue, job)
  return job.expiresAt and not job.startedAt and job.expiresAt <= queue.now
end

-- Applies the job's timer, if that is due.
function Lifecycle.catch_up(queue, job)
  if (Jobs.timer(job) or math.huge) > queue.now then
    return
  elseif Lifecycle.has_expired(queue, job) then
    Lifecycle.finish(queue, job, 'expired')
  else
    Lifecycle.admit(queue, job)
  end
end

-- Applies up to `count` due timers, and gives their number.
function Lifecycle.catch_up_all(queue, count)
  if (queue.summary.maintainAt or math.huge) > queue.now then
    return 0
  end
  local runs = Queue.up_to(queue.keys.timers, queue.now, count)
  Jobs.fetch(queue, runs)
  for _, run in ipairs(runs) do
    Lifecycle.catch_up(queue, queue.jobs[run])
  end
  Tenants.release_due(queue, count)
  Jobs.flush(queue)
  return #runs
end

-- For a job whose `keep` is over.
function Lifecycle.remove(queue, job)
  if job.of then
    drop_cleanup(queue, job)
  else
    Jobs.move(queue, job, 'removed')
    proceed(queue, job)
  end
end

function Lifecycle.reported(queue, child)
  child.isUnreported = nil
  Jobs.save(queue, child)
  proceed(queue, child)
end

return Lifecycle
