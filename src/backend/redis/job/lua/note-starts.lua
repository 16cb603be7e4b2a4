#!lua flags=allow-oom
-- @effect repeatable
-- @include job/jobs, job/queue, job/rates, job/status

-- Records that jobs have started, so that the rate limits count from now.
-- ARGV: the worker; for each job its run, and its lease's token
-- Reply: the status
local queue, worker, runs = Queue.open(KEYS), cjson.decode(ARGV[1]), {}
for at = 2, #ARGV, 2 do
  runs[#runs + 1] = ARGV[at]
end
Jobs.fetch(queue, runs)
for place, run in ipairs(runs) do
  local job = queue.jobs[run]
  if job and job.hasPermit and job.token == ARGV[2 * place + 1] then
    Rates.release(queue, job, true)
    Jobs.save(queue, job)
    queue.quiet = queue.quiet or {}
    queue.quiet[run] = true
  end
end
Jobs.flush(queue)
return cjson.encode(Status.of(queue, worker))
