-- @include job/ids, job/jobs, job/lifecycle, job/writes

-- Adds one job, as its options say. They are the JSON of `NewJob` in src/job/adding.rs.
local Adding = {}

-- The queue's summary has a count for each, and every script reads that.
local MAX_KINDS = 1000

local function has_room_for(queue, name)
  if queue.summary.kinds['j' .. name] then
    return true
  end
  local count = 0
  for kind in pairs(queue.summary.kinds) do
    count = count + (string.sub(kind, 1, 1) == 'j' and 1 or 0)
  end
  return count < MAX_KINDS
end

local function fill(queue, job, options, input)
  job.level, job.tenant, job.headers = options.level, options.tenant, options.headers
  job.keepCompleted, job.keepFailed = options.keepCompleted, options.keepFailed
  job.size = #input > 1024 and #input or nil
  local due_at = options.at or options.delay and queue.now + options.delay
  job.expiresAt = options.expiresIn and (due_at or queue.now) + options.expiresIn
  Writes.field(queue.writes, queue.keys.inputs, job.run, input)
  Lifecycle.postpone(queue, job, 'delayed', due_at or queue.now)
  job.dueAt = due_at
end

-- The run that has the id, if the add is to make no new one.
local function existing(queue, options, input)
  local run = Ids.taken_by(queue, options.name, options.id)
  local job = Jobs.load(queue, run)
  if job and Lifecycle.has_expired(queue, job) and not job.endedAt then
    Lifecycle.finish(queue, job, 'expired')
    return existing(queue, options, input)
  elseif not run or not options.ifExists then
    return run
  elseif job and not job.startedAt and not job.endedAt and not job.steps then
    -- A retried job that has steps counts as started, since their results belong to its input.
    Jobs.move(queue, job, 'new')
    fill(queue, job, options, input)
    return run
  end
  return options.ifExists == 'replace' and run
end

-- Gives '+' and the run if that is new, '=' and the run that has the id, or '' if there are too many kinds of job.
function Adding.add(queue, options, run, input)
  -- The call was sent again after a lost reply.
  if Jobs.load(queue, run) then
    return '+' .. run
  end
  local holder = options.id and existing(queue, options, input)
  if holder then
    return '=' .. holder
  elseif not has_room_for(queue, options.name) then
    return ''
  end
  local job = { run = run, name = options.name, id = options.id, parent = options.parent }
  Jobs.create(queue, job)
  if job.id then
    Ids.take(queue, job, options.dedupeFor)
  end
  fill(queue, job, options, input)
  return '+' .. run
end

return Adding
