-- @include job/ids, job/jobs, job/lifecycle, job/writes

-- Adds jobs, as their options say. Those are the JSON of `NewJob` in src/job/adding.rs.
local Adding = {}

-- The queue's summary has a count for each, and every script reads that.
local MAX_KINDS = 1000
-- The record of a job with a longer input has its size, by which a claim limits its reply.
local MAX_UNSIZED = 1024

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

local function fill(queue, job, options, inputs)
  job.level, job.tenant, job.headers = options.level, options.tenant, options.headers
  job.keepCompleted, job.keepFailed = options.keepCompleted, options.keepFailed
  job.size = #inputs[1] > MAX_UNSIZED and #inputs[1] or nil
  local due_at = options.at or options.delay and queue.now + options.delay
  job.expiresAt = options.expiresIn and (due_at or queue.now) + options.expiresIn
  Writes.fields(queue.writes, queue.keys.inputs, job.runs, inputs)
  Lifecycle.postpone(queue, job, 'delayed', due_at or queue.now)
  job.dueAt = due_at
end

-- The run that has the id, if the add is to make no new one.
local function existing(queue, options, inputs)
  local run = Ids.taken_by(queue, options.name, options.id)
  local job = Jobs.load(queue, run)
  if job and Lifecycle.has_expired(queue, job) and not job.endedAt then
    Lifecycle.finish(queue, job, 'expired')
    return existing(queue, options, inputs)
  elseif not run or not options.ifExists then
    return run
  elseif job and not job.startedAt and not job.endedAt and not job.steps then
    -- A retried job that has steps counts as started, since their results belong to its input.
    Jobs.move(queue, job, 'new')
    fill(queue, job, options, inputs)
    return run
  end
  return options.ifExists == 'replace' and run
end

-- Adds runs that are alike. Where it makes none, it gives '=' and the run that has the id, or '' for too many kinds.
local function add_alike(queue, options, runs, inputs)
  local holder = options.id and existing(queue, options, inputs)
  if holder then
    return '=' .. holder
  elseif not has_room_for(queue, options.name) then
    return ''
  end
  local job = { runs = runs, name = options.name, id = options.id, parent = options.parent }
  Jobs.create(queue, job)
  if job.id then
    Ids.take(queue, job, options.dedupeFor)
  end
  fill(queue, job, options, inputs)
end

-- Adds each run with the input and the options in its place. Runs with the same table of options may be alike.
-- Gives for each '+' and the run, or else what `add_alike` has given.
function Adding.add(queue, runs, inputs, options)
  local batches, alike, batch_of, replies = {}, {}, {}, {}
  Jobs.fetch(queue, runs)
  for at = 1, #runs do
    -- The run exists if the call was sent again after a lost reply.
    if not queue.jobs[runs[at]] then
      local given, is_small = options[at], #inputs[at] <= MAX_UNSIZED
      local batch = is_small and alike[given]
      if not batch then
        batch = { options = given, runs = {}, inputs = {} }
        batches[#batches + 1], alike[given] = batch, is_small and not given.id and batch
      end
      local place = #batch.runs + 1
      batch.runs[place], batch.inputs[place], batch_of[at] = runs[at], inputs[at], batch
      Jobs.stamp(queue, runs[at])
    end
  end
  for _, batch in ipairs(batches) do
    batch.reply = add_alike(queue, batch.options, batch.runs, batch.inputs)
  end
  for at = 1, #runs do
    replies[at] = batch_of[at] and batch_of[at].reply or '+' .. runs[at]
  end
  return replies
end

return Adding
