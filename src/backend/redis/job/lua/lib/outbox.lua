-- @include job/jobs, job/queue, job/writes

-- Messages between a parent and its children, which may be in another slot of a Cluster. A message is stored in the
-- same script as its cause. Maintenance then carries it to its queue until that has taken it, and taking one twice
-- changes nothing.
local Outbox = {}

-- Keeps the script that cancels them short.
local CHILDREN_PER_MESSAGE = 200

local function post(queue, id, message)
  Writes.field(queue.writes, queue.keys.messages, id, cjson.encode(message))
  Writes.member(queue.writes, queue.keys.outbox, id, queue.now)
  Queue.maintain_by(queue, queue.now)
end

-- A child's run is its call's prefix and its place among that call's children.
function Outbox.child_run(prefix, place)
  return string.format('%s%04d', prefix, place)
end

function Outbox.prefix_of(child_run)
  return string.sub(child_run, 1, -5)
end

-- The child is kept until its parent has the report, so a parent that adds it again finds it there.
function Outbox.report_end(queue, child)
  child.isUnreported = true
  for _, run in ipairs(child.runs) do
    post(queue, run, { to = child.parent.queue, parent = child.parent.run, child = run, state = child.state })
  end
end

-- Cancels the children of each call that has not finished.
function Outbox.cancel_children(queue, parent)
  for _, stored in ipairs(redis.call('HVALS', Jobs.step_key(queue, 'calls', parent.run))) do
    local call = cjson.decode(stored)
    for first = 0, call.count - 1, CHILDREN_PER_MESSAGE do
      local count = math.min(CHILDREN_PER_MESSAGE, call.count - first)
      post(queue, call.prefix .. ' ' .. first, { to = call.queue, prefix = call.prefix, first = first, count = count })
    end
  end
end

return Outbox
