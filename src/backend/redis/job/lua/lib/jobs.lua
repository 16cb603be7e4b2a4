-- @include job/queue, job/tenants, job/writes, stream/wakeup

-- The records of jobs. A record has an explicit `state`, and `Jobs.move` is the only way to change it. That keeps the
-- state's index, the job's timer and its tenant's counts, so counts, lists and claims all agree with the record.
--
-- A job is known by its `run`, a ULID. A record with `of` is the *cleanup* of that run: it runs undos and onFailure.
--
-- Reading, changing and writing a record costs far more than storing it does, and in a busy queue most records say the
-- same. So the two things that set such jobs apart, their place in line and the time of their add, are kept outside the
-- JSON, in a *stamp* before it. Jobs that are then *alike* can share one table while a script adds, starts or completes
-- them. Its `runs` lists them all, and its `run` is the first. Any other job is a table of one run.
local Jobs = {}

-- Levels 1 to 4 are the priorities. A job that may be killing its workers waits apart, to be run alone.
Jobs.QUARANTINE = 5
Jobs.RUN_LENGTH = 26
-- A stamp is a number in line, in hexadecimal, and then a moment.
local NUMBER_LENGTH, STAMP_LENGTH = 11, 25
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

-- The number in line of a member of `waiting`.
function Jobs.number_of(member)
  local first = #member - Jobs.RUN_LENGTH - STAMP_LENGTH + 1
  return tonumber(string.sub(member, first, first + NUMBER_LENGTH - 1), 16)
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

-- False for a job whose start or completion has something to do for it alone.
function Jobs.may_be_alike(job)
  return not (job.id or job.of or job.cleanup or job.children or job.expiresAt or job.size)
end

-- Reads the records that the script has not met yet. `queue.jobs[run]` is then each job, or false.
--
-- With `may_share(job, at)`, the runs for which that is true share a table with those that are alike. No table
-- has runs from both sides of a job that stands alone, so that job keeps its place among them.
function Jobs.fetch(queue, runs, may_share)
  local jobs, stamps, alike, sub = queue.jobs, queue.stamps, {}, string.sub
  local records = runs[1] and redis.call('HMGET', queue.keys.records, unpack(runs))
  for at = 1, #runs do
    local run, stored = runs[at], records[at]
    if jobs[run] ~= nil then
      alike = {}
    elseif not stored then
      jobs[run] = false
    else
      local json = sub(stored, STAMP_LENGTH + 1)
      local job = alike[json]
      if job and may_share(job, at) then
        job.runs[#job.runs + 1] = run
      else
        job = cjson.decode(json)
        job.run, job.runs = run, { run }
        if may_share and Jobs.may_be_alike(job) and may_share(job, at) then
          alike[json] = job
        elseif next(alike) then
          alike = {}
        end
      end
      jobs[run], stamps[run] = job, sub(stored, 1, STAMP_LENGTH)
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
  local kind, runs, members = Jobs.kind(job), job.runs, {}
  if row.order then
    local moment = Jobs.moment(job[row.order])
    for at = 1, #runs do
      members[at] = moment .. runs[at]
    end
  else
    local level = job.state == 'blocked' and BLOCKED or job.isPoison and Jobs.QUARANTINE or job.level
    local line, stamps = Jobs.line(level, job.tenant or ''), queue.stamps
    for at = 1, #runs do
      members[at] = line .. stamps[runs[at]] .. runs[at]
    end
    if level ~= BLOCKED then
      Tenants.count_waiting(queue, job.tenant or '', string.char(48 + level) .. kind, by * #runs)
    end
  end
  Writes.members(queue.writes, Jobs.index_key(queue, row.index, kind), members, by > 0 and '0')

  local timer = (row.is_timed or job.expiresAt) and Jobs.timer(job)
  if timer then
    Writes.members(queue.writes, queue.keys.timers, runs, by > 0 and timer)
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

-- Gives a new run the last place in line or, with `beside`, the place of that run.
function Jobs.stamp(queue, run, beside)
  queue.moment = queue.moment or Jobs.moment(queue.now)
  queue.stamps[run] = beside and string.sub(queue.stamps[beside], 1, NUMBER_LENGTH) .. queue.moment
    or string.format('%011x%s', Queue.next_number(queue), queue.moment)
end

-- Its runs must have their stamps.
function Jobs.create(queue, job)
  local jobs, runs = queue.jobs, job.runs
  job.run, job.state = runs[1], 'new'
  for at = 1, #runs do
    jobs[runs[at]] = job
  end
  Queue.count(queue.summary.kinds, Jobs.kind(job), #runs)
end

-- The output or the last error of one of the job's runs, as text. '' is neither.
function Jobs.set_outcome(queue, job, run, outcome)
  queue.outcomes[run] = outcome
  if outcome ~= '' or job.hasOutcome then
    job.hasOutcome = true
    Writes.field(queue.writes, queue.keys.outcomes, run, outcome ~= '' and outcome)
  end
end

function Jobs.outcome(queue, job, run)
  return queue.outcomes[run] or job.hasOutcome and redis.call('HGET', queue.keys.outcomes, run) or ''
end

-- One of the keys that only a job with steps or signals has.
function Jobs.step_key(queue, kind, run)
  return queue.keys[kind] .. ':' .. run
end

-- The job must be a table of one run.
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
  local run, runs = job.run, job.runs
  job.run, job.runs = nil, nil
  local json = cjson.encode(job)
  job.run, job.runs = run, runs
  return json
end

-- A run's record as its users need it: the JSON, with the time from its stamp.
function Jobs.describe(queue, run, json)
  return string.format('{"addedAt":%d,', string.sub(queue.stamps[run], NUMBER_LENGTH + 1)) .. string.sub(json, 2)
end

-- An end carries its record and its outcome, so a waiter needs no further read. Any other change carries nothing.
local function add_events(queue, job, json, events)
  for _, run in ipairs(job.runs) do
    if not (queue.quiet and queue.quiet[run]) then
      local outcome = job.endedAt and Jobs.outcome(queue, job, run)
      local is_carried = outcome and #outcome <= MAX_EVENT_OUTCOME
      events[#events + 1] = run
      events[#events + 1] = is_carried and Jobs.describe(queue, run, json) .. '\n' .. outcome or ''
    end
  end
end

-- Stores all that the script has changed, and tells workers and waiters. Gives the JSON of each job that it has stored.
function Jobs.flush(queue)
  local stored, events = {}, {}
  if not queue.is_changed then
    return stored
  end
  local stamps, records = queue.stamps, {}
  for _, job in pairs(queue.changed_jobs) do
    local json, runs = Jobs.encode(job), job.runs
    for at = 1, #runs do
      records[at] = stamps[runs[at]] .. json
    end
    Writes.fields(queue.writes, queue.keys.records, runs, records)
    stored[job] = json
    if job.isWatched then
      add_events(queue, job, json, events)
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
  return stored
end

return Jobs
