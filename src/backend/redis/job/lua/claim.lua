#!lua flags=allow-oom
-- @effect once
-- @include job/jobs, job/lifecycle, job/picker, job/queue, job/rates, job/status, job/tenants

-- Reclaims a batch of expired leases, if it is asked to, and then leases the jobs that start next.
-- ARGV: the worker; { token, count, free, bytes, isPoison, reclaimAfter, maxStalls }
-- Reply: the status; the aborted runs; the run, the record and the error of each job that has stalled too often;
--        the run, the record and the input of each job that is leased
local queue, worker, claim = Queue.open(KEYS), cjson.decode(ARGV[1]), cjson.decode(ARGV[2])
local limits, stalled = Queue.limits(queue), {}
local BATCH = 200

-- True if there may be more.
local function reclaim_expired()
  local leases = Queue.up_to(queue.keys.leases, queue.now - claim.reclaimAfter, BATCH)
  for _, lease in ipairs(leases) do
    local job = Jobs.load(queue, string.sub(lease, 1, Jobs.RUN_LENGTH))
    if Lifecycle.reclaim(queue, job, claim.maxStalls) then
      stalled[#stalled + 1] = job.run
      stalled[#stalled + 1] = Jobs.encode(job)
      stalled[#stalled + 1] = Jobs.outcome(queue, job, job.run)
    end
  end
  Jobs.flush(queue)
  return #leases == BATCH
end

-- Ends a job whose handler is not to be called. True if it has.
local function end_unstarted(job)
  if Lifecycle.has_expired(queue, job) then
    Lifecycle.finish(queue, job, 'expired')
  elseif job.of and not worker.kinds[job.name].hasOnFailure and not Jobs.load(queue, job.of).hasUndo then
    Lifecycle.finish(queue, job, 'completed')
  else
    return false
  end
  return true
end

local function always()
  return true
end

-- Gives the runs that it has started, in their order.
local function start_jobs(count)
  local runs, shares = Picker.pick(queue, worker, count, claim.isPoison)
  local started, bytes = {}, 0
  Jobs.fetch(queue, runs, always)
  for at = 1, #runs do
    local run = runs[at]
    local job = queue.jobs[run]
    -- A shared table is started once, at its first run. A job with a size shares none, and so is counted by itself.
    if job.run == run and bytes < claim.bytes and not end_unstarted(job) then
      local owner = job.of and Jobs.load(queue, job.of) or job
      if job.of then
        job.hasUndo = owner.hasUndo
      end
      Lifecycle.start(queue, job, claim.token)
      bytes = bytes + (owner.size or 0)
    end
    if job.token then
      started[#started + 1] = run
    end
  end

  for name in pairs(limits.tenantRateLimit and shares or {}) do
    if name ~= '' then
      local wait = Rates.wait(queue, name, limits.tenantRateLimit)
      if wait > 0 and next(Tenants.load(queue, name).waiting) then
        Tenants.throttle(queue, name, wait)
      end
    end
  end
  return started
end

local has_expired = claim.reclaimAfter and reclaim_expired()
Lifecycle.catch_up_all(queue, BATCH)
-- A job that is read ahead would take a slot before it had started.
local is_limited = (limits.queueConcurrency or limits.tenantConcurrency) ~= nil
local count = math.min(is_limited and claim.free or claim.count, claim.count, Status.free_slots(queue))
count = count > 0 and not Queue.pause(queue) and Rates.permits(queue, '', limits.rateLimit, count) or 0
local started = count > 0 and start_jobs(count) or {}
local records = Jobs.flush(queue)

local owners, leased = {}, {}
for at = 1, #started do
  owners[at] = queue.jobs[started[at]].of or started[at]
end
local inputs = owners[1] and redis.call('HMGET', queue.keys.inputs, unpack(owners))
for at = 1, #started do
  leased[3 * at - 2] = started[at]
  leased[3 * at - 1] = records[queue.jobs[started[at]]]
  leased[3 * at] = inputs[at]
end
local status = Status.of(queue, worker)
status.now, status.hasExpired, status.needsFreeSlot = queue.now, has_expired, is_limited
status.hasPermits = queue.summary.reserved ~= nil
return { cjson.encode(status), Status.aborted(queue, worker), stalled, leased }
