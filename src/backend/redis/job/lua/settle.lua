#!lua flags=allow-oom
-- @effect repeatable
-- @include job/jobs, job/lifecycle, job/queue

-- Applies each verdict whose lease is still held.
-- ARGV: for each job its run; its lease's token; the verdict as JSON, or '' if it has completed; its output or error
-- Reply: for each job, 1 if its verdict stands
local queue, runs, applied = Queue.open(KEYS), {}, {}
local verdicts = {}

function verdicts.complete(job, _, output)
  Lifecycle.finish(queue, job, 'completed', output)
end

function verdicts.fail(job, _, error)
  Lifecycle.finish(queue, job, 'failed', error)
end

function verdicts.retry(job, verdict, error)
  job.failures = (job.failures or 0) + 1
  Jobs.set_outcome(queue, job, error)
  Lifecycle.postpone(queue, job, 'retrying', queue.now + verdict.wait)
end

-- For `RetryLater`, and for an attempt that was interrupted when its worker closed.
function verdicts.later(job, verdict)
  local due_at = queue.now + verdict.wait
  if verdict.pausesQueue then
    queue.summary.pausedUntil, queue.has_news = math.max(queue.summary.pausedUntil or 0, due_at), true
  end
  Lifecycle.postpone(queue, job, 'retrying', due_at, true)
end

function verdicts.sleep(job, verdict)
  job.signals = verdict.signals
  Lifecycle.postpone(queue, job, 'sleeping', job.isWoken and queue.now or verdict.dueAt, true)
end

function verdicts.back(job)
  Lifecycle.hand_back(queue, job)
end

for at = 1, #ARGV, 4 do
  runs[#runs + 1] = ARGV[at]
end
Jobs.fetch(queue, runs)
local COMPLETE = { is = 'complete' }
for place, run in ipairs(runs) do
  local job, at = queue.jobs[run], 4 * place - 3
  applied[place] = 0
  local verdict = ARGV[at + 2] == '' and COMPLETE or cjson.decode(ARGV[at + 2])
  if job and job.token == ARGV[at + 1] and Lifecycle.release(queue, job, verdict.is ~= 'back') then
    verdicts[verdict.is](job, verdict, ARGV[at + 3])
    applied[place] = 1
  end
end
Jobs.flush(queue)
return applied
