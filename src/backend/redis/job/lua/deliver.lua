#!lua flags=allow-oom
-- @effect repeatable
-- @include job/jobs, job/lifecycle, job/outbox, job/queue, job/steps

-- Takes messages from an outbox, which may be this queue's own.
-- ARGV: for each, the message and its value
-- Reply: for each, 1 if it is taken, and 0 if it is to be brought again
local queue, taken = Queue.open(KEYS), {}

local function cancel(message)
  local runs = {}
  for place = 1, message.count do
    runs[place] = Outbox.child_run(message.prefix, message.first + place - 1)
  end
  Jobs.fetch(queue, runs)
  for _, run in ipairs(runs) do
    local child = queue.jobs[run]
    if child and not child.endedAt then
      child.parent = nil
      Lifecycle.cancel(queue, child)
    end
  end
  return true
end

-- Until the parent knows that it has added all of a call's children it may add them again, so they must be kept.
local function report(message, outcome)
  local calls, prefix = Jobs.step_key(queue, 'calls', message.parent), Outbox.prefix_of(message.child)
  local parent, stored = Jobs.load(queue, message.parent), redis.call('HGET', calls, prefix)
  if not parent or not stored then
    return true
  end
  local call, inbox = cjson.decode(stored), Jobs.step_key(queue, 'inbox', parent.run)
  local text = message.state .. '\n' .. outcome
  local fits = parent.bytes + #text <= Steps.MAX_BYTES
  if redis.call('HSETNX', inbox, message.child, fits and text or '') == 1 then
    local size = fits and #text or 0
    call.left, call.bytes, parent.bytes = call.left - 1, call.bytes + size, parent.bytes + size
    call.isTooLarge, call.hasFailure = call.isTooLarge or not fits, call.hasFailure or message.state ~= 'completed'
    redis.call('HSET', calls, prefix, cjson.encode(call))
    Jobs.save(queue, parent)
    if call.left == 0 or not fits then
      Lifecycle.wake(queue, parent)
    end
  end
  return call.areAdded or parent.endedAt
end

for at = 1, #ARGV, 2 do
  local message = cjson.decode(ARGV[at])
  taken[#taken + 1] = (message.child and report or cancel)(message, ARGV[at + 1]) and 1 or 0
end
Jobs.flush(queue)
return taken
