#!lua flags=allow-oom
-- @effect repeatable
-- @include job/jobs, job/queue

-- Resuming also ends a pause that a handler has asked for.
-- ARGV: 1 to pause, or 0 to resume
local queue = Queue.open(KEYS)
queue.summary.isPaused, queue.summary.pausedUntil = ARGV[1] == '1' or nil, nil
queue.is_changed, queue.has_news = true, true
Jobs.flush(queue)
