#!lua flags=allow-oom
-- @effect repeatable
-- @include job/jobs, job/lifecycle, job/queue

-- Applies each verdict whose lease is still held.
-- ARGV: for each job its run; its lease's token; the verdict as JSON, or '' if it has completed; its output or error
-- Reply: for each job, 1 if its verdict stands
local queue, verdicts = Queue.open(KEYS), {}
local HAS_OUTCOME = { complete = true, fail = true, retry = true }

function verdicts.complete(job)
  Lifecycle.finish(queue, job, 'completed')
end

function verdicts.fail(job)
  Lifecycle.finish(queue, job, 'failed')
end

function verdicts.retry(job, verdict)
  job.failures = (job.failures or 0) + 1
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

local runs, given, decoded = {}, {}, { [''] = { is = 'complete' } }
for place = 1, #ARGV / 4 do
  local json = ARGV[4 * place - 1]
  decoded[json] = decoded[json] or cjson.decode(json)
  runs[place], given[place] = ARGV[4 * place - 3], decoded[json]
end

local function is_held(job, place)
  return job and job.token == ARGV[4 * place - 2]
end

Jobs.fetch(queue, runs, function(job, place)
  return given[place].is == 'complete' and is_held(job, place)
end)

-- Each run has its own outcome and reply. The verdict is then applied once for the runs that share a table.
local applied, held, is_settled = {}, {}, {}
for place = 1, #runs do
  local run = runs[place]
  local job = queue.jobs[run]
  applied[place] = 0
  if is_held(job, place) and not is_settled[run] then
    is_settled[run] = true
    held[#held + 1] = job.run == run and place or nil
    -- A job that was cancelled meanwhile awaits no verdict.
    applied[place] = job.state == 'running' and 1 or 0
    if job.state == 'running' and HAS_OUTCOME[given[place].is] then
      Jobs.set_outcome(queue, job, run, ARGV[4 * place])
    end
  end
end
for _, place in ipairs(held) do
  local job, verdict = queue.jobs[runs[place]], given[place]
  if Lifecycle.release(queue, job, verdict.is ~= 'back') then
    verdicts[verdict.is](job, verdict)
  end
end
Jobs.flush(queue)
return applied
