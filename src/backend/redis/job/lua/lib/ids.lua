-- @include job/jobs, job/queue, job/writes

-- The ids that users give to jobs. An id's entry names up to three runs: the `latest`, the `holder` that has the id
-- until it ends, and the `follower` that waits behind the holder. A run changes only the places that name it, so an
-- old run never frees a newer one's id. A job with no id of its own has no entry: its run is its id.
local Ids = {}

local function field_of(name, id)
  return #name .. ':' .. name .. id
end

local function load(queue, field)
  if not queue.ids[field] then
    local stored = redis.call('HGET', queue.keys.ids, field)
    queue.ids[field] = stored and cjson.decode(stored) or {}
  end
  return queue.ids[field]
end

local function save(queue, field, entry)
  queue.is_changed = true
  Writes.field(queue.writes, queue.keys.ids, field, entry.latest and cjson.encode(entry) or false)
end

local function by_generated_id(queue, name, id)
  local job = #id == Jobs.RUN_LENGTH and Jobs.load(queue, id)
  return job and job.name == name and not job.id and not job.of and job
end

-- The job that a handle means: its `run` if it has one, and otherwise the latest of its `name` and `id`.
function Ids.find(queue, handle)
  local job = Jobs.load(queue, handle.run or load(queue, field_of(handle.name, handle.id)).latest)
    or not handle.run and by_generated_id(queue, handle.name, handle.id)
  return (Jobs.is_visible(queue, job) or job and handle.evenIfRemoved) and job
end

-- The run that has the id or is next to have it. Otherwise, while `dedupeFor` lasts, the latest.
function Ids.taken_by(queue, name, id)
  local entry = load(queue, field_of(name, id))
  local job = not entry.latest and by_generated_id(queue, name, id)
  if job and (job.token or not job.endedAt) then
    job.id = id
    Ids.take(queue, job)
  end
  return entry.follower or entry.holder or (entry.dedupeUntil or 0) > queue.now and entry.latest
end

-- Gives the id to the job, or puts the job behind the id's holder.
function Ids.take(queue, job, dedupe_for)
  local field = field_of(job.name, job.id)
  local entry = load(queue, field)
  job.isBehind = entry.holder and entry.holder ~= job.run or nil
  entry.latest, entry[job.isBehind and 'follower' or 'holder'] = job.run, job.run
  if dedupe_for then
    entry.dedupeUntil = queue.now + dedupe_for
    Writes.member(queue.writes, queue.keys.dedupes, field, entry.dedupeUntil)
    Queue.maintain_by(queue, entry.dedupeUntil)
  end
  save(queue, field, entry)
  Jobs.save(queue, job)
end

function Ids.is_held_by_another(queue, job)
  local holder = job.id and load(queue, field_of(job.name, job.id)).holder
  return holder and holder ~= job.run
end

-- Gives the follower, if the id has passed to one.
function Ids.release(queue, job)
  local field = field_of(job.name, job.id)
  local entry, follower = load(queue, field), nil
  if entry.holder == job.run then
    follower = Jobs.load(queue, entry.follower)
    entry.holder, entry.follower = entry.follower, nil
  elseif entry.follower == job.run then
    entry.follower, entry.latest = nil, entry.holder
  end
  save(queue, field, entry)
  return follower
end

-- An entry outlives its latest run only for `dedupeFor`.
local function drop_if_unused(queue, field, entry)
  if not entry.dedupeUntil and not Jobs.load(queue, entry.latest) then
    entry.latest = entry.holder
  end
  save(queue, field, entry)
end

-- To be called when the job has been deleted.
function Ids.forget(queue, job)
  local field = field_of(job.name, job.id)
  drop_if_unused(queue, field, load(queue, field))
end

function Ids.end_dedupes(queue, count)
  for _, field in ipairs(Queue.up_to(queue.keys.dedupes, queue.now, count)) do
    local entry = load(queue, field)
    entry.dedupeUntil = nil
    Writes.member(queue.writes, queue.keys.dedupes, field, false)
    drop_if_unused(queue, field, entry)
  end
end

return Ids
