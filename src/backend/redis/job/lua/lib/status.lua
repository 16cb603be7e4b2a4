-- @include job/jobs, job/picker, job/queue, job/rates, stream/wakeup

-- What a worker's scheduler needs to know of a queue.
local Status = {}

-- How many more jobs `queueConcurrency` lets run.
function Status.free_slots(queue)
  return math.max((Queue.limits(queue).queueConcurrency or math.huge) - queue.summary.running, 0)
end

function Status.maintenance_wait(queue)
  return queue.summary.maintainAt and math.max(queue.summary.maintainAt - queue.now, 0)
end

-- The runs of this worker that have been cancelled, and whose handlers have yet to return.
function Status.aborted(queue, worker)
  local runs = {}
  for _, lease in ipairs(redis.call('ZRANGE', queue.keys.aborted, 0, -1)) do
    if string.find(lease, worker.instance, Jobs.RUN_LENGTH + 1, true) then
      runs[#runs + 1] = string.sub(lease, 1, Jobs.RUN_LENGTH)
    end
  end
  return runs
end

-- The fields of `Status` in src/backend/redis/job/worker.rs that say what the worker may claim. It writes nothing.
function Status.prospects(queue, worker)
  local status = { maintenanceIn = Status.maintenance_wait(queue), hasLeases = queue.summary.running > 0 }
  status.isPaused, status.wait = Queue.pause(queue)
  if status.isPaused or not next(queue.summary.waiting) or Status.free_slots(queue) == 0 then
    return status
  end
  local has_poison, has_job = Picker.has_candidate(queue, worker, true), Picker.has_candidate(queue, worker, false)
  local wait = (has_poison or has_job) and Rates.wait(queue, '', Queue.limits(queue).rateLimit)
  status.wait = wait and (has_job or wait > 0) and wait or nil
  status.hasPoison = has_poison and wait == 0
  return status
end

-- Adds where the worker's blocking read starts. A script must have flushed, or its own signals would end that read.
function Status.of(queue, worker)
  local status = Status.prospects(queue, worker)
  status.signal = Wakeup.last(queue.stem)
  -- Also while jobs are waiting, since the read can outlast them, and would then not hear of the next.
  status.entry = Wakeup.last_on(queue.stream)
  return status
end

return Status
