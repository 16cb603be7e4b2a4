-- @include time, feed/context, feed/work, feed/reads/horizon, feed/reads/merge, feed/reads/window

-- Gives a merge the timelines of a user's followees in this shard, in the order of an index (lib/indexes.lua). No key
-- holds that order, since it would have to change with each post by anyone whom the user follows. There are three ways
-- to find it:
--
--   walk       go down the index and keep those who are followed. It costs a step for each user, followed or not, who
--              has posted since the page's last entry, and nothing for the followees who have not
--   intersect  have the server sort all the followees. It costs the same for any page
--   slice      take the followees by id, some in each script, and keep those whose bound is in the window. The first
--              slice fills a page, which merge.rs makes the end of the window, so that later ones keep few
--
-- The first script tries for the whole page. It walks, unless the sizes of the two sets show that to be dearer. They
-- can mislead, as when quiet followees lie beneath many busy users, so a walk that has cost about as much as the other
-- way turns to it. If the script cannot finish, and there are more followees than a slice holds, its reply starts the
-- slices. A walk never goes on in a later script: a user whose bound changed meanwhile could cross its place unseen.
local SLICE, MAX_TO_INTERSECT = 500, 2500
-- A slice is read in batches, until it has kept `SLICE` followees or has looked at the most.
local SLICE_BATCH, MAX_TO_LOOK_AT = 250, 5000
-- A first page opens about one timeline for each of its entries.
local chunk_size = limit + 4

-- Each function `by_...` gives the `next` of a source (lib/merge.lua).

-- For a page that needs the bounds of most followees.
local function by_scored_intersection(following, index)
  local rows = redis.call('ZINTER', '2', following, index, 'WITHSCORES')
  foresee_horizon(rows)
  local at = #rows + 1
  return function()
    at = at - 2
    return rows[at], rows[at] and tonumber(rows[at + 1])
  end
end

-- `next_chunk` gives a list of users, or nil at the end, and then true if all of them have posted since the window's
-- start. Those have to be opened whatever their bounds, which are then not fetched.
local function by_chunks(index, next_chunk)
  local chunk, bounds, at = {}, nil, 0
  return function()
    while not chunk[at + 1] do
      local users, are_ahead = next_chunk()
      if not users then
        return nil
      end
      chunk, bounds, at = users, not are_ahead and users[1] and redis.call('ZMSCORE', index, unpack(users)), 0
    end
    at = at + 1
    return chunk[at], bounds and tonumber(bounds[at]) or math.huge
  end
end

-- Chunks of the sorted followees, of whom `skip` have been given already.
local function intersect(following, index, skip)
  local users = redis.call('ZINTER', '2', following, index)
  local at = #users - skip
  return function()
    local chunk = {}
    for n = 1, math.min(chunk_size, at) do
      chunk[n] = users[at - n + 1]
    end
    at = at - #chunk
    return chunk[1] and chunk
  end
end

-- Chunks of the followees at the head of the index. `steps` has these counts of its users:
--
--   ahead     those who have posted since the window's start
--   expected  those who will have been passed when the page is full, if followees are spread evenly
--   useful    those whose bound is not below the window
--   longest   those after whom the walk goes on with the chunks of `otherwise(given)`
local function walk(following, index, steps, otherwise)
  local walked, given, rest = 0, 0, nil
  return function()
    if walked >= steps.useful or is_spent() then
      return nil
    elseif walked >= steps.longest then
      rest = rest or otherwise(given)
      return rest()
    end
    local stride = math.ceil(math.min(math.max(steps.expected - walked, walked / 4, 8), 500, steps.useful - walked))
    local users = redis.call('ZREVRANGE', index, walked, walked + stride - 1)
    local chunk, followed = {}, redis.call('ZMSCORE', following, unpack(users))
    for at = 1, stride do
      if followed[at] then
        chunk[#chunk + 1] = users[at]
      end
    end
    spend(stride / 3)
    walked, given = walked + stride, given + #chunk
    return chunk, walked <= steps.ahead
  end
end

-- The cheaper way through all of `count` followees.
local function by_any_means(following, count, index)
  if count <= chunk_size + 12 then
    return by_scored_intersection(following, index)
  end
  local indexed, lowest = redis.call('ZCARD', index), lowest_time()
  local useful = lowest > -math.huge and redis.call('ZCOUNT', index, digits(lowest), '+inf') or indexed
  local ahead = upwards and useful or start and redis.call('ZCOUNT', index, start.score, '+inf') or 0
  local expected = math.min(ahead + (limit + 1) * math.max(indexed / count, 1), useful)
  -- Sorting a followee costs about two steps, or one while the server keeps the followees in a list, which by default
  -- is up to 128 of them. Slices cost no less, but a walk that fails is wasted, and has only one script.
  local longest = count > 128 and math.max(math.min(count, MAX_TO_INTERSECT) * 2, count / 3) or count
  local can_intersect = math.min(count, indexed) <= MAX_TO_INTERSECT
  local function otherwise(given)
    return can_intersect and intersect(following, index, given) or function()
      Work.give_up(ctx)
    end
  end
  if expected < longest then
    local steps = { ahead = ahead, expected = expected, useful = useful, longest = longest }
    return by_chunks(index, walk(following, index, steps, otherwise))
  elseif can_intersect and ahead * 4 > indexed then
    return by_scored_intersection(following, index)
  end
  return by_chunks(index, otherwise(0))
end

-- A *shortlist* is users who came in no useful order, and whose bounds in an index are not below the window. Those
-- who have to be opened in any case are `ahead`. Only the others, who are `behind`, need sorting.
local function new_shortlist(index)
  return { index = index, ahead = {}, behind = {}, bounds = {} }
end

-- Adds those of the users who belong on a shortlist, and gives its length.
local function add_to_shortlist(list, users)
  local scores, lowest = redis.call('ZMSCORE', list.index, unpack(users)), lowest_time()
  local opens_from = start and start.time or math.huge
  for at = 1, #users do
    -- With many followees this is the inner loop, and arithmetic reads a number faster than `tonumber`.
    local bound = scores[at] and scores[at] + 0
    if bound and bound >= lowest then
      local part = bound >= opens_from and list.ahead or list.behind
      part[#part + 1], list.bounds[users[at]] = users[at], bound
    end
  end
  return #list.ahead + #list.behind
end

local function by_shortlist(list)
  local ahead, behind, bounds, at = list.ahead, list.behind, list.bounds, 0
  table.sort(behind, function(a, b)
    return bounds[a] > bounds[b]
  end)
  return function()
    at = at + 1
    local user = ahead[at] or behind[at - #ahead]
    return user, ahead[at] and math.huge or bounds[user]
  end
end

-- Gives a shortlist of the window's slice for each index, and where the next slice starts or ''. Slices go from the
-- highest id down. Where ids rise with time those are the likeliest to have posted lately, which narrows the rest.
local function read_slice(following, indexes)
  local lists, from, kept, looked_at = {}, slice, 0, 0
  for at, each in ipairs(indexes) do
    lists[at] = new_shortlist(each.index)
  end
  while from ~= '' and kept < SLICE and looked_at < MAX_TO_LOOK_AT do
    local users = redis.call('ZREVRANGEBYLEX', following, from, '-', 'LIMIT', '0', SLICE_BATCH)
    for _, list in ipairs(users[1] and lists or {}) do
      kept, looked_at = math.max(kept, add_to_shortlist(list, users)), looked_at + #users
    end
    from = users[SLICE_BATCH] and '(' .. users[SLICE_BATCH] or ''
  end
  return lists, from
end

-- As `merge_page`, over `others`, which are sources, and each followee's timeline of each kind in `indexes`,
-- which is a list of `{ kind = ..., index = its key }`.
local function merge_followees(user, indexes, others, take)
  local FIRST_SLICE = '+'
  local following = key('following', user)
  if slice ~= '' then
    local sources = slice == FIRST_SLICE and others or {}
    local lists, next_slice = read_slice(following, indexes)
    for at, each in ipairs(indexes) do
      sources[#sources + 1] = { kind = each.kind, next = by_shortlist(lists[at]) }
    end
    local reply = merge_page(sources, take)
    reply[2] = reply[3] ~= '' and slice or next_slice
    return reply
  end

  local count = redis.call('ZCARD', following)
  for at = 1, count > 0 and #indexes or 0 do
    others[#others + 1] = { kind = indexes[at].kind, next = by_any_means(following, count, indexes[at].index) }
  end
  local reply = merge_page(others, take)
  if is_spent() and count > SLICE then
    reply[2], reply[3] = FIRST_SLICE, ''
  end
  return reply
end
