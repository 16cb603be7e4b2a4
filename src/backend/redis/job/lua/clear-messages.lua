#!lua flags=allow-oom
-- @effect repeatable
-- @include job/jobs, job/lifecycle, job/queue, job/writes

-- ARGV: the ids of the outbox's messages that have been taken. A report's id is its child's run
local queue = Queue.open(KEYS)
Jobs.fetch(queue, ARGV)
for _, id in ipairs(ARGV) do
  Writes.field(queue.writes, queue.keys.messages, id, false)
  Writes.member(queue.writes, queue.keys.outbox, id, false)
  if queue.jobs[id] then
    Lifecycle.reported(queue, queue.jobs[id])
  end
end
queue.is_changed = true
Jobs.flush(queue)
