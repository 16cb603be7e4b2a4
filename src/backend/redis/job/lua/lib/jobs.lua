-- @include job/queue, job/tenants, job/writes, stream/wakeup

-- The records of jobs. A record has an explicit `state`, and `Jobs.move` is the only way to change it. That keeps the
-- state's index, the job's timer and its tenant's counts, so counts, lists and claims all agree with the record.
--
-- A job is known by its `run`, a ULID. A record with `of` is the *cleanup* of that run: it runs undos and onFailure.
local Jobs = {}

-- Levels 1 to 4 are the priorities. A job that may be killing its workers waits apart, to be run alone.
Jobs.QUARANTINE = 5
Jobs.RUN_LENGTH = 26
-- No claim looks at this level.
local BLOCKED = 9
local MAX_EVENT_OUTCOME = 65536
local STEP_KEYS = { 'steps', 'values', 'calls', 'signals', 'inbox' }

-- An index has one score, and is ordered by its members: a time or a place in line, and then the run.
local STATES = {
  -- Only within a script, while the fields that order it are being set.
  new = {},
  delayed = { index = 'delayed', order = 'dueAt', is_timed = true },
  waiting = { index = 'waiting', may_expire = true },
  -- Due, but behind another run of its id, its own cancelled attempt, or its cleanup.
  blocked = { index = 'waiting', may_expire = true },
  running = { index = 'running', order = 'startedAt' },
  retrying = { index = 'retrying', order = 'dueAt', is_timed = true },
  sleeping = { index = 'sleeping', order = 'startedAt', is_timed = true },
  completed = { index = 'completed', order = 'keepUntil', has_ended = true },
  failed = { index = 'failed', order = 'keepUntil', has_ended = true },
  cancelled = { index = 'cancelled', order = 'keepUntil', has_ended = true },
  expired = { index = 'expired', order = 'keepUntil', has_ended = true },
  -- Past `keep`, and still needed by its lease, its cleanup or its parent.
  removed = { has_ended = true },
}

function Jobs.kind(job)
  return (job.of and 'c' or 'j') .. job.name
end

function Jobs.index_key(queue, index, kind)
  return queue.keys[index] .. ':' .. kind
end

-- What the members of one tenant's jobs at one level start with.
function Jobs.line(level, tenant)
  return string.format('%d%03d', level, #tenant) .. tenant
end

-- What the members of an index that is ordered by time start with.
function Jobs.moment(time)
  return string.format('%014d', time)
end

function Jobs.run_of(member)
  return string.sub(member, -Jobs.RUN_LENGTH)
end

function Jobs.is_ending(state)
  return STATES[state].has_ended
end

-- Past `keep` a job is gone for its users, whenever maintenance comes to delete it.
function Jobs.is_visible(queue, job)
  return job and job.state ~= 'removed' and (job.keepUntil or math.huge) > queue.now
end

-- When a timer has to look at the job, if ever.
function Jobs.timer(job)
  local row = STATES[job.state]
  return row.is_timed and job.dueAt or row.may_expire and not job.startedAt and job.expiresAt or nil
end

-- Reads the records that the script has not met yet. `queue.jobs[run]` is then each job, or false.
function Jobs.fetch(queue, runs)
  if runs[1] then
    local jobs = queue.jobs
    for at, stored in ipairs(redis.call('HMGET', queue.keys.records, unpack(runs))) do
      local run = runs[at]
      if jobs[run] == nil then
        local job = stored and cjson.decode(stored)
        jobs[run] = job
        if job then
          job.run = run
        end
      end
    end
  end
end

function Jobs.load(queue, run)
  if run and queue.jobs[run] == nil then
    Jobs.fetch(queue, { run })
  end
  return run and queue.jobs[run]
end

-- To be called after any change to a record.
function Jobs.save(queue, job)
  queue.changed_jobs[job.run], queue.is_changed = job, true
end

-- Puts the job in the index of its state, or with `by` -1 takes it out.
local function list(queue, job, by)
  local row = STATES[job.state]
  if not row.index then
    return
  end
  local kind, member = Jobs.kind(job), nil
  if row.order then
    member = string.format('%014d%s', job[row.order], job.run)
  else
    local level = job.state == 'blocked' and BLOCKED or job.isPoison and Jobs.QUARANTINE or job.level
    member = Jobs.line(level, job.tenant or '') .. string.format('%011x%s', job.number, job.run)
    if level ~= BLOCKED then
      Tenants.count_waiting(queue, job.tenant or '', string.char(48 + level) .. kind, by)
    end
  end
  Writes.member(queue.writes, Jobs.index_key(queue, row.index, kind), member, by > 0 and '0')

  local timer = (row.is_timed or job.expiresAt) and Jobs.timer(job)
  if timer then
    Writes.member(queue.writes, queue.keys.timers, job.run, by > 0 and timer)
  end
  if by > 0 and (timer or row.has_ended) then
    Queue.maintain_by(queue, timer or job.keepUntil)
  end
end

-- The fields that order a job in its present state must not have changed. To change them, move it to 'new' first.
function Jobs.move(queue, job, state)
  list(queue, job, -1)
  job.state = state
  list(queue, job, 1)
  Jobs.save(queue, job)
end

function Jobs.create(queue, job)
  job.state, job.addedAt = 'new', queue.now
  job.number = job.number or Queue.next_number(queue)
  queue.jobs[job.run] = job
  Queue.count(queue.summary.kinds, Jobs.kind(job), 1)
end

-- The job's output or its last error, as text. '' is neither.
function Jobs.set_outcome(queue, job, outcome)
  queue.outcomes[job.run] = outcome
  if outcome ~= '' or job.hasOutcome then
    job.hasOutcome = outcome ~= '' or nil
    Writes.field(queue.writes, queue.keys.outcomes, job.run, outcome ~= '' and outcome)
  end
end

function Jobs.outcome(queue, job)
  return queue.outcomes[job.run] or job.hasOutcome and redis.call('HGET', queue.keys.outcomes, job.run) or ''
end

-- One of the keys that only a job with steps or signals has.
function Jobs.step_key(queue, kind, run)
  return queue.keys[kind] .. ':' .. run
end

function Jobs.delete(queue, job)
  local run = job.run
  list(queue, job, -1)
  job.state = 'removed'
  queue.jobs[run], queue.changed_jobs[run], queue.is_changed = false, nil, true
  Queue.count(queue.summary.kinds, Jobs.kind(job), -1)
  for _, hash in ipairs({ 'records', 'inputs', 'outcomes', 'progress' }) do
    Writes.field(queue.writes, queue.keys[hash], run, false)
  end
  if job.bytes then
    local keys = {}
    for at, kind in ipairs(STEP_KEYS) do
      keys[at] = Jobs.step_key(queue, kind, run)
    end
    redis.call('UNLINK', unpack(keys))
  end
end

function Jobs.encode(job)
  local run = job.run
  job.run = nil
  local record = cjson.encode(job)
  job.run = run
  return record
end

-- An end carries its record and its outcome, so a waiter needs no further read. Any other change carries nothing.
local function event_of(queue, job, record)
  local outcome = job.endedAt and Jobs.outcome(queue, job)
  return outcome and #outcome <= MAX_EVENT_OUTCOME and record .. '\n' .. outcome or ''
end

-- Stores all that the script has changed, and tells workers and waiters. Gives the stored records, by run.
function Jobs.flush(queue)
  local records, events = {}, {}
  if not queue.is_changed then
    return records
  end
  for run, job in pairs(queue.changed_jobs) do
    records[run] = Jobs.encode(job)
    Writes.field(queue.writes, queue.keys.records, run, records[run])
    if job.isWatched and not (queue.quiet and queue.quiet[run]) then
      events[#events + 1] = run
      events[#events + 1] = event_of(queue, job, records[run])
    end
  end
  Tenants.store(queue)
  Writes.flush(queue.writes)
  Queue.store_summary(queue)

  if events[1] then
    redis.call('XADD', queue.keys.events, 'NOMKSTREAM', '*', unpack(events))
  end
  if queue.has_work and next(queue.summary.waiting) then
    Wakeup.send_on(queue.stream)
  end
  if queue.has_news then
    Wakeup.send(queue.stem)
  end
  queue.changed_jobs, queue.is_changed, queue.has_work, queue.has_news = {}, false, false, false
  return records
end

return Jobs
