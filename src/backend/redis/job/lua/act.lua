#!lua flags=allow-oom
-- @effect once
-- @include job/ids, job/jobs, job/lifecycle, job/queue

-- ARGV: { name, id, run }; the action, as JSON
-- Reply: 1 if the job was in a state for it; 1 if there are messages to carry
local queue, handle, action = Queue.open(KEYS), cjson.decode(ARGV[1]), cjson.decode(ARGV[2])
local actions = { cancel = Lifecycle.cancel, retry = Lifecycle.retry }

function actions.promote(_, job)
  local is_early = job.state == 'delayed' or job.state == 'retrying'
  if is_early then
    Lifecycle.admit(queue, job)
    job.dueAt = queue.now
  end
  return is_early
end

function actions.retryCleanup(_, job)
  return job.cleanup and Lifecycle.retry(queue, Jobs.load(queue, job.cleanup))
end

-- A dead letter outlives its job's `keep`.
handle.evenIfRemoved = action == 'retryCleanup'
local job = Ids.find(queue, handle)
if job then
  Lifecycle.catch_up(queue, job)
end
local has_acted = job and actions[action](queue, job)
Jobs.flush(queue)
return { has_acted and 1 or 0, redis.call('EXISTS', queue.keys.outbox) }
