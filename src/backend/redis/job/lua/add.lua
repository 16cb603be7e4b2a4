#!lua flags=
-- @effect repeatable
-- @include job/adding, job/jobs, job/queue

-- ARGV: for each job its options, or '' for those of the job before; its run; its input
-- Reply: for each, what `Adding.add` gives
local queue, runs, inputs, options, decoded = Queue.open(KEYS), {}, {}, {}, {}
for place = 1, #ARGV / 3 do
  local json = ARGV[3 * place - 2]
  if json ~= '' and not decoded[json] then
    decoded[json] = cjson.decode(json)
  end
  options[place], runs[place], inputs[place] = decoded[json] or options[place - 1], ARGV[3 * place - 1], ARGV[3 * place]
end
local replies = Adding.add(queue, runs, inputs, options)
Jobs.flush(queue)
return replies
