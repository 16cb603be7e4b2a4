#!lua flags=allow-oom
-- @effect repeatable
-- @include job/jobs, job/lifecycle, job/queue, job/views, job/workers

-- ARGV: the states to count
-- Reply: 1 if the queue is paused; the number of live workers; for each kind, its name and its count in each state
local queue, kinds = Queue.open(KEYS), {}
Lifecycle.catch_up_all(queue, 300)
for kind in pairs(queue.summary.kinds) do
  local counts = {}
  for at, state in ipairs(ARGV) do
    counts[at] = redis.call('ZLEXCOUNT', Jobs.index_key(queue, state, kind), Views.range(queue, state))
  end
  kinds[#kinds + 1] = { kind, counts }
end
return { Queue.pause(queue) and 1 or 0, #Workers.alive(queue), kinds }
