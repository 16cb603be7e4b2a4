-- @include job/jobs, job/queue, job/rates, job/tenants, job/workers

-- A job as its users read it.
local Views = {}

-- A reply stops after the job that takes it past this.
Views.MAX_BYTES = 4 * 1024 * 1024

-- Why a job that is due is not running, where that is known.
local function reason_of(queue, job)
  local handled, limits, name = Workers.handled(queue), Queue.limits(queue), job.tenant or ''
  if Queue.pause(queue) then
    return 'paused'
  elseif not handled then
    return 'no_worker'
  elseif not handled[job.name] then
    return 'no_handler'
  elseif job.state == 'blocked' then
    return nil
  elseif Tenants.is_full(queue, name, Tenants.load(queue, name).running) then
    return 'tenant_concurrency'
  elseif Rates.wait(queue, '', limits.rateLimit) > 0 or Rates.wait(queue, name, job.tenant and limits.tenantRateLimit) > 0 then
    return 'rate_limit'
  end
  return 'concurrency'
end

-- Gives { run, record, outcome }, and with `is_whole` also the input, the progress, the reason, and each step's name
-- and record. All are text, and '' stands for none. The second result is about their size.
function Views.of(queue, job, is_whole)
  local view = { job.run, Jobs.describe(queue, job.run, Jobs.encode(job)), Jobs.outcome(queue, job, job.run) }
  if not is_whole then
    return view, #view[3]
  end
  local run = job.of or job.run
  view[4] = redis.call('HGET', queue.keys.inputs, run) or ''
  view[5] = redis.call('HGET', queue.keys.progress, run) or ''
  view[6] = (job.state == 'waiting' or job.state == 'blocked') and reason_of(queue, job) or ''
  if job.steps then
    for at, text in ipairs(redis.call('HGETALL', Jobs.step_key(queue, 'steps', run))) do
      view[6 + at] = text
    end
  end
  return view, #view[3] + #view[4] + #view[5] + 200 * #view
end

-- The bounds of the part of an index that users see, for ZRANGE BYLEX.
function Views.range(queue, state)
  return Jobs.is_ending(state) and '[' .. Jobs.moment(queue.now + 1) or '-', '+'
end

return Views
