#!lua flags=
-- @effect repeatable
-- @include job/adding, job/jobs, job/queue

-- ARGV: for each job its options, or '' for those of the job before; its run; its input
-- Reply: for each, what `Adding.add` gives
local queue, runs, replies, options = Queue.open(KEYS), {}, {}, nil
for at = 2, #ARGV, 3 do
  runs[#runs + 1] = ARGV[at]
end
Jobs.fetch(queue, runs)
for place, run in ipairs(runs) do
  options = ARGV[3 * place - 2] == '' and options or cjson.decode(ARGV[3 * place - 2])
  replies[place] = Adding.add(queue, options, run, ARGV[3 * place])
end
Jobs.flush(queue)
return replies
