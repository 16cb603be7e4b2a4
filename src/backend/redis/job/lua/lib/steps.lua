-- @include job/jobs, job/outbox, job/queue

-- A job's durable steps. Each function here is one request of the attempt that holds the lease. It gives the step's
-- record and its value, and can be made again: a step that has finished never changes, and one that waits is judged anew.
local Steps = {}

Steps.MAX_BYTES = 32 * 1024 * 1024
local MAX_STEPS, MAX_CHILDREN = 10000, 10000

local function load(queue, job, name)
  local stored = redis.call('HGET', Jobs.step_key(queue, 'steps', job.run), name)
  return stored and cjson.decode(stored)
end

local function store(queue, job, name, step)
  local is_new = redis.call('HSET', Jobs.step_key(queue, 'steps', job.run), name, cjson.encode(step))
  job.steps, job.bytes = (job.steps or 0) + is_new, job.bytes or 0
  Jobs.save(queue, job)
  return step, ''
end

local function finish(queue, job, name, step, value)
  local values = Jobs.step_key(queue, 'values', job.run)
  -- Only after `retry` can the step have had a value before.
  local bytes = (job.bytes or 0) + #value - (job.round and redis.call('HSTRLEN', values, name) or 0)
  if bytes > Steps.MAX_BYTES then
    return { refusal = 'bytes' }, ''
  end
  step.state = step.state == 'failed' and 'failed' or 'completed'
  step.endedAt, step.order, job.bytes = queue.now, Queue.next_number(queue), bytes
  store(queue, job, name, step)
  redis.call('HSET', values, name, value)
  -- A cancelled job's attempt may still store a step, so that it is undone. Work that threw earns no retries.
  if job.state == 'running' and not (step.kind == 'run' and step.state == 'failed') then
    job.failures, job.stalls, job.isPoison = nil, nil, nil
  end
  return step, value
end

local requests = {}

function requests.run(queue, job, request, step, value)
  step.startedAt, step.hasUndo = queue.now - request.took, request.hasUndo or nil
  step.state = request.hasFailed and 'failed' or step.state
  job.hasUndo = job.hasUndo or step.hasUndo
  return finish(queue, job, request.name, step, value)
end

function requests.sleep(queue, job, request, step)
  step.dueAt = step.dueAt or request.at or queue.now + request.wait
  if step.dueAt <= queue.now then
    return finish(queue, job, request.name, step, '')
  end
  return store(queue, job, request.name, step)
end

-- Takes the oldest signal of these names that came in time. The step's value is its name as JSON, a NUL and its data.
function requests.waitFor(queue, job, request, step)
  step.dueAt, step.signals = step.dueAt or queue.now + request.wait, request.signals
  local signals, inbox = Jobs.step_key(queue, 'signals', job.run), Jobs.step_key(queue, 'inbox', job.run)
  local is_awaited = {}
  for _, name in ipairs(request.signals) do
    is_awaited[name] = true
  end
  for _, stored in ipairs(job.bytes and redis.call('LRANGE', signals, 0, -1) or {}) do
    local signal = cjson.decode(stored)
    if is_awaited[signal.name] and signal.at <= step.dueAt then
      local data = redis.call('HGET', inbox, signal.number)
      redis.call('LREM', signals, 1, stored)
      redis.call('HDEL', inbox, signal.number)
      job.bytes = job.bytes - #data
      return finish(queue, job, request.name, step, cjson.encode(signal.name) .. '\0' .. data)
    end
  end
  return requests.sleep(queue, job, request, step)
end

-- Joins the children's reports with NULs, which their text never holds.
local function take_reports(queue, job, call)
  local inbox, reports = Jobs.step_key(queue, 'inbox', job.run), {}
  for first = 0, call.count - 1, 1000 do
    local runs = {}
    for place = first, math.min(first + 999, call.count - 1) do
      runs[#runs + 1] = Outbox.child_run(call.prefix, place)
    end
    reports[#reports + 1] = table.concat(redis.call('HMGET', inbox, unpack(runs)), '\0')
    redis.call('HDEL', inbox, unpack(runs))
  end
  job.bytes = job.bytes - call.bytes
  return table.concat(reports, '\0')
end

-- The call is stored before its children are added, and their runs follow from it. So they are added once, however
-- often that is tried. With `areAdded` the attempt says that all of them exist.
function requests.call(queue, job, request, step)
  local calls = Jobs.step_key(queue, 'calls', job.run)
  local stored = step.prefix and redis.call('HGET', calls, step.prefix)
  local call = stored and cjson.decode(stored)
  if not call then
    if (job.children or 0) + request.count > MAX_CHILDREN then
      return { refusal = 'children' }, ''
    end
    call = { prefix = request.prefix, queue = request.queue, count = request.count, left = request.count, bytes = 0 }
    job.children, job.bytes = (job.children or 0) + call.count, job.bytes or 0
  end
  call.areAdded = call.areAdded or request.areAdded or nil
  step.prefix, step.count, step.areAdded = call.prefix, call.count, call.areAdded
  if call.isTooLarge then
    return { refusal = 'bytes' }, ''
  elseif call.left > 0 then
    redis.call('HSET', calls, call.prefix, cjson.encode(call))
    return store(queue, job, request.name, step)
  end
  redis.call('HDEL', calls, call.prefix)
  step.state = request.isSingle and call.hasFailure and 'failed' or step.state
  return finish(queue, job, request.name, step, take_reports(queue, job, call))
end

-- Made by the job's cleanup. The value stays, since a later attempt of the cleanup passes through the step again.
function Steps.undo(queue, job, name)
  local step = load(queue, job, name)
  if step.state == 'completed' then
    step.state, step.undos = 'undone', (step.undos or 0) + 1
  end
  return store(queue, job, name, step)
end

function Steps.request(queue, job, request, value)
  local step, round = load(queue, job, request.name), job.round or 0
  if not step and (job.steps or 0) >= MAX_STEPS then
    return { refusal = 'steps' }, ''
  end
  -- Whether work that threw runs again is for the attempt to say.
  local has_failed = step and step.state == 'failed' and step.round == round and step.kind ~= 'run'
  if has_failed or step and step.state == 'completed' then
    return step, redis.call('HGET', Jobs.step_key(queue, 'values', job.run), request.name)
  end
  -- After `retry`, a wait starts again. A call goes on, if its children were not cancelled.
  if not step or step.state ~= 'waiting' or step.round ~= round then
    local prefix = step and step.state == 'waiting' and step.prefix or nil
    step = { kind = request.kind, state = 'waiting', startedAt = queue.now, undos = step and step.undos or nil, prefix = prefix }
  end
  step.round = round
  return requests[request.kind](queue, job, request, step, value)
end

return Steps
