#!lua flags=allow-oom
-- @effect repeatable
-- @include job/ids, job/jobs, job/lifecycle, job/queue, job/views

-- Reads jobs, after applying their due timers, so that they are true while no worker runs.
-- ARGV: a list of { name, id, run, isWhole, watches }. Without a run, it means the id's latest
-- Reply: for each a view, which is empty if there is no such job. Large ones cut the list short
local queue, lookups, runs, views, bytes = Queue.open(KEYS), cjson.decode(ARGV[1]), {}, {}, 0
for _, lookup in ipairs(lookups) do
  runs[#runs + 1] = lookup.run
end
Jobs.fetch(queue, runs)
queue.quiet = {}

for at, lookup in ipairs(lookups) do
  local job = Ids.find(queue, lookup)
  local view, size = {}, 0
  if job then
    Lifecycle.catch_up(queue, job)
    if lookup.watches and not job.isWatched and not job.endedAt then
      job.isWatched, queue.quiet[job.run] = true, true
      Jobs.save(queue, job)
    end
    view, size = Views.of(queue, job, lookup.isWhole)
  end
  views[at], bytes = view, bytes + size
  if bytes > Views.MAX_BYTES then
    break
  end
end
Jobs.flush(queue)
return views
