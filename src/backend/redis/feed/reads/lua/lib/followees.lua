-- @include feed/shard, feed/reads/lists, feed/reads/merge, feed/reads/sources

-- Brings the posts and reposts of a viewer's followees into a page, in whichever of two ways is cheaper:
--
--   scan  go along a shard's timeline of everybody's posts, and keep those of followees. This costs a step for each
--         post that others have made in the page's span of time, and nothing for each followee
--   list  look up each followee's bound, and merge the timelines that reach the page. This costs a step for each
--         followee, and on a later page a read for each who has posted since
--
-- The numbers of followees and of authors choose between them. Those can mislead, as when quiet followees lie beneath
-- many busy users, so a scan that has wasted too many steps turns to the list. A list that is too long for one script is
-- taken in *slices* by id. Each is a list of its own, which window.rs merges with the others.
local Followees = {}

local SLICE, MAX_ALWAYS_LISTED = 2500, 16

local function following_key(shard, list)
  return Shard.key(shard, 'following', list.viewer)
end

-- The source for `all-posts` or `all-reposts`, whose members are an id, a tab and a user. `scan` counts the waste.
local function scanned(shard, list, kind, scan)
  local source, circle = Sources.timeline(shard, shard.root .. 'all-' .. kind), kind == 'reposts' and list.circle
  local admits = Lists.admitting(shard, list, not circle)
  source.share = scan.share
  -- This is the inner loop for a reader of many. A post that is deferred past these members has no place among them.
  function source.sift(members, deferred, last_time)
    local users, candidates, count, has_deferred, find, sub = {}, {}, 0, next(deferred), string.find, string.sub
    for at = 1, #members do
      local member = members[at]
      local tab = find(member, '\t', 1, true)
      if not has_deferred or (deferred[sub(member, 1, tab - 1)] or last_time) >= last_time then
        count = count + 1
        users[count], candidates[count] = sub(member, tab + 1), member
      end
    end
    local kept, ids, n = {}, {}, 0
    local followed = count > 0 and not circle and redis.call('ZMSCORE', following_key(shard, list), unpack(users))
    for at = 1, count do
      if (followed and followed[at] or circle and Lists.in_circle(list, users[at])) and admits(users[at]) then
        n = n + 1
        kept[n], ids[n] = candidates[at], sub(candidates[at], 1, -#users[at] - 2)
      end
    end
    scan.wasted = scan.wasted + count - n
    source.has_given_up = scan.wasted > scan.allowance

    local rows, scores = {}, n > 0 and redis.call('ZMSCORE', source.prefix, unpack(kept))
    for at = 1, n do
      rows[at * 2 - 1], rows[at * 2] = ids[at], scores[at]
    end
    return rows
  end
  return source
end

-- The plan for a scan, or nil if the list is cheaper. The figures are in steps of a scan.
local function plan_scan(page, followees, wasted)
  if followees <= MAX_ALWAYS_LISTED then
    return nil
  end
  -- Users are spread evenly over the shards.
  local authors = redis.call('ZCARD', page.ctx.root .. 'newest') * #page.ctx.shards
  local share = math.max(authors / followees, 1)
  local expected_waste = page.wanted * (share - 1)
  local timelines_read = math.min(page.wanted, followees)
  local list_cost = followees * (page.start and not page.is_upwards and 4 or 1.1) + timelines_read * 6
  local allowance = math.max(expected_waste * 3, list_cost / 3, 200)
  if expected_waste < list_cost and wasted <= allowance then
    return { share = share * 1.1 / #page.ctx.shards, wasted = wasted, allowance = allowance }
  end
end

local function run_scan(page, list, others, counts, scan)
  -- The posts come first, since they do most to narrow what is read of the rest.
  local sources, shards = {}, page.ctx.shards
  for at, shard in ipairs(shards) do
    sources[#sources + 1] = counts[at] > 0 and scanned(shard, list, 'posts', scan) or nil
  end
  for _, shard in ipairs(list.hasReposts and shards or {}) do
    sources[#sources + 1] = scanned(shard, list, 'reposts', scan)
  end
  for _, source in ipairs(others) do
    sources[#sources + 1] = source
  end
  Merge.run(page, sources, function()
    return scan.wasted > scan.allowance
  end)
end

local function add_listed(sources, shard, list, users)
  local function add(kind, index)
    local source = Sources.indexed(shard, shard.root .. kind, users, shard.root .. index)
    sources[#sources + 1], source.admits = source, Lists.admitting(shard, list, true)
  end
  add('posts:', 'newest')
  if list.hasReposts and not list.circle then
    add('reposts:', 'reposted')
  end
end

local function add_circle(sources, list, shards)
  for _, shard in ipairs(list.circle and shards or {}) do
    local is_long = list.circle[SLICE + 1]
    sources[#sources + 1] = is_long and scanned(shard, list, 'reposts', { share = 1, wasted = 0, allowance = math.huge })
      or Lists.circle_source(shard, list)
  end
  return sources
end

-- Slices go from the highest id down. Where ids rise with time those have the newest posts, which narrows the others.
local function read_slice(page, list, others, from, to)
  local ctx, next_slice = page.ctx, nil
  -- A slice that is being read again may have grown.
  local count = to and SLICE * 2 or SLICE
  local users = redis.call('ZREVRANGEBYLEX', following_key(ctx, list), from, to or '-', 'LIMIT', 0, count)
  if not to and users[SLICE] then
    to, next_slice = '[' .. users[SLICE], Merge.rest(page.start, { from = '(' .. users[SLICE] })
  end
  local sources = from == '+' and add_circle(others, list, ctx.shards) or {}
  add_listed(sources, ctx, list, users)
  Merge.run(page, sources)
  return Merge.reply(page, { from = from, to = to or '-' }, next_slice)
end

-- As `Merge.page`, over the `others` of the list's sources and its followees.
function Followees.page(ctx, window, list, others, take)
  local page, part = Merge.open(ctx, window, take), window.part or {}
  if part.from then
    return read_slice(page, list, others, part.from, part.to)
  end
  local counts, followees = {}, 0
  for at, shard in ipairs(ctx.shards) do
    counts[at] = redis.call('ZCARD', following_key(shard, list))
    followees = followees + counts[at]
  end

  local scan = plan_scan(page, followees, part.wasted or 0)
  if scan then
    run_scan(page, list, others, counts, scan)
    part.wasted = scan.wasted
  end
  if scan and Merge.is_over(page) then
    return Merge.reply(page, part)
  elseif followees <= SLICE then
    for at, shard in ipairs(ctx.shards) do
      if counts[at] > 0 then
        add_listed(others, shard, list, redis.call('ZRANGE', following_key(shard, list), '0', '-1'))
      end
    end
    Merge.run(page, add_circle(others, list, ctx.shards))
    return Merge.reply(page, part)
  elseif ctx.shards[2] then
    part.isByShard = true
    return Merge.reply(page, part)
  end
  return read_slice(page, list, others, '+')
end

return Followees
