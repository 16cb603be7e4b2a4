#!lua flags=no-writes
-- @effect repeatable
-- @include time, feed/work, feed/call, feed/posts, feed/counts, feed/reads/merge, feed/reads/order, feed/reads/replies
-- @include feed/reads/views, feed/reads/visibility

-- Reads the call's post, all above it, and the replies beneath it, level by level.
--
-- The *queue* has a task for each post whose replies are yet to be read: its `id`, how many levels are left below it as
-- `depth`, how many replies are `wanted`, and the place to `start` past. A script that runs out of work hands back its
-- *progress*, which is the queue and the `room` for more replies, and threads.rs runs the next with that.
--
-- Options  `sort`, `limit`, `progress`, and `isFirst` in the first script
-- Reply: ok; the progress as JSON, or ''; a list of the posts that have more replies than are given; a list of the
--        views of the post and of each above it, in the first script; then the time, id and view of each reply
--        | missing | elsewhere, reservation
local WORK_FOR_A_THREAD = 28000
-- `best` ranks a post's oldest replies, and the others follow by age. The ranked get places below any real time.
local MAX_RANKED, TOP_OF_RANKED, MAX_POINTS = 1000, -9e15, 1e9

local ctx, options = Call.open(KEYS, ARGV)
local early, subject = Visibility.find_post(ctx)
if early then
  return early
end
Work.allow(ctx, WORK_FOR_A_THREAD)
local queue, room, with_more, lineage = options.progress.queue, options.progress.room, {}, {}
local reply = { 'ok', '', with_more, lineage }
while options.isFirst and subject do
  Views.append(ctx, lineage, subject)
  subject = subject.parent and Posts.parent_of(ctx, subject)
end

local function points_of(post)
  local counts = Counts.of(ctx, post)
  local points = counts.thread + 0
  for _, count in pairs(cjson.decode(counts.reactions)) do
    points = points + count
  end
  Work.spend(ctx, 6)
  return math.min(points, MAX_POINTS)
end

-- Offers the ranked replies, and leaves the page at the first of the others.
local function offer_ranked(page, parent)
  local rows = redis.call('ZRANGE', Replies.key(ctx, parent), 0, MAX_RANKED - 1, 'WITHSCORES')
  local entries = {}
  for at = 1, #rows, 2 do
    local post = Posts.read(ctx, rows[at])
    local time = post and TOP_OF_RANKED - points_of(post) * MAX_RANKED + (at - 1) / 2 - MAX_RANKED
    local entry = time and { id = post.id, time = time, score = digits(time) }
    entries[#entries + 1] = entry and (not page.start or Order.up(page.start, entry)) and entry or nil
  end
  table.sort(entries, Order.up)
  if Merge.offer_all(page, entries) then
    page.start = { id = rows[#rows - 1], time = rows[#rows] + 0, score = rows[#rows] }
  end
end

-- False if the task is unfinished.
local function read_replies(task)
  local parent = Posts.read(ctx, task.id)
  if not (parent and parent.generation and redis.call('EXISTS', Replies.key(ctx, parent)) == 1) then
    return true
  end
  local page
  -- One more than is wanted shows whether there are more.
  local window = { limit = task.wanted + 1, start = task.start, isUpwards = options.sort ~= 'newest' }
  page = Merge.open(ctx, window, function(_, entry)
    local post, is_in_doubt = Replies.shown(ctx, parent, entry.id), Visibility.question(ctx)
    if post and not is_in_doubt and (task.wanted == 0 or room == 0) then
      with_more[#with_more + 1], page.has_ended = task.id, true
      return false
    elseif task.depth > 0 and (post or is_in_doubt) then
      queue[#queue + 1] = { id = entry.id, depth = task.depth - 1, wanted = task.depth > 1 and options.limit or 0 }
    end
    if post and not is_in_doubt then
      task.wanted, room = task.wanted - 1, room - 1
      return Views.append(ctx, reply, post)
    end
  end, reply)
  -- Merely to learn whether a post has any replies, their order does not matter.
  local is_ranked = page.start and page.start.time < TOP_OF_RANKED or not page.start and task.wanted > 0 and room > 0
  if options.sort == 'best' and is_ranked then
    offer_ranked(page, parent)
  end
  Merge.run(page, Replies.sources(ctx, parent))
  task.start = Merge.rest(page.start).start
  return page.has_ended or page.wanted == 0
end

local done = 0
while queue[done + 1] and not Work.is_spent(ctx) and read_replies(queue[done + 1]) do
  done = done + 1
  Work.spend(ctx, 2)
end
if queue[done + 1] and not Visibility.question(ctx) then
  reply[2] = cjson.encode({ queue = { unpack(queue, done + 1) }, room = room })
end
return Visibility.question(ctx) or reply
