#!lua flags=allow-oom
-- @effect repeatable
-- @include job/jobs, job/lifecycle, job/queue, job/views

-- A page of one kind's jobs in one state. Those that have ended come latest first.
-- ARGV: { kind, state, after, offset, limit }
-- Reply: the member of the last job, if more follow it; the views
local queue, page = Queue.open(KEYS), cjson.decode(ARGV[1])
Lifecycle.catch_up_all(queue, 300)
local index, low, high = Jobs.index_key(queue, page.state, page.kind), Views.range(queue, page.state)
local after, members = page.after and '(' .. page.after, nil
if Jobs.is_ending(page.state) then
  members = redis.call('ZRANGE', index, after or high, low, 'BYLEX', 'REV', 'LIMIT', page.offset, page.limit + 1)
else
  members = redis.call('ZRANGE', index, after or low, high, 'BYLEX', 'LIMIT', page.offset, page.limit + 1)
end

local views, bytes = {}, 0
while members[#views + 1] and #views < page.limit and bytes <= Views.MAX_BYTES do
  local view, size = Views.of(queue, Jobs.load(queue, Jobs.run_of(members[#views + 1])), true)
  views[#views + 1], bytes = view, bytes + size
end
return { members[#views + 1] and members[#views] or false, views }
