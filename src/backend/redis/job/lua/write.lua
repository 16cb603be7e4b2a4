#!lua flags=allow-oom
-- @effect repeatable
-- @include job/jobs, job/queue, job/steps, job/writes

-- Stores what running attempts report: their progress, and their steps. Only a lease's owner is heard.
-- ARGV: for each write, { run, token, kind, name } with what its kind needs, and a value
-- Reply: for each, the step's record or { refusal }, and the step's value
local queue, replies = Queue.open(KEYS), {}

local function write(request, value)
  local job = Jobs.load(queue, request.run)
  if not job or job.token ~= request.token then
    return { refusal = 'lease' }, ''
  elseif request.kind == 'undo' then
    job.failures = nil
    Jobs.save(queue, job)
    return Steps.undo(queue, Jobs.load(queue, job.of), request.name)
  elseif request.kind ~= 'progress' then
    return Steps.request(queue, job, request, value)
  elseif job.state == 'running' then
    Writes.field(queue.writes, queue.keys.progress, job.run, value ~= '' and value)
    Jobs.save(queue, job)
  end
  return {}, ''
end

for at = 1, #ARGV, 2 do
  local request = cjson.decode(ARGV[at])
  local step, value = write(request, ARGV[at + 1])
  -- The attempt has its own result already.
  replies[at], replies[at + 1] = cjson.encode(step), request.kind == 'run' and '' or value
end
Jobs.flush(queue)
return replies
