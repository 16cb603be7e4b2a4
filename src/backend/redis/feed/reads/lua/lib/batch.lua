-- @include time, feed/work, feed/reads/order, feed/reads/sources

-- Reads the next entries of many timelines, in order, without reading much of any.
--
-- A batch holds all the entries between the page's `start` and an *edge*. The edge begins as far off as it must, and
-- draws nearer as soon as enough entries are known to lie before it. A timeline is asked only for what is not past the
-- edge, and not at all if its bound is. Bounds are nearly always the times of real entries, so they give a good edge
-- before anything is read, and a first page opens about one timeline for each entry however many there are.
--
-- Each timeline is first asked for its even share. Those that gave it all are asked for more, until they pass the edge.
-- Only ranges by score are used, since a server that keeps its data on disk has to count its way to a rank.
local Batch = {}

-- After so many rows beyond the even shares, a batch ends where it has got to.
local MAX_FURTHER_ROWS, MAX_ROWS_AT_ONCE = 3000, 500

-- The place after all the entries of a time, on the way down.
local function end_of(time)
  return { time = time, score = digits(time), id = '' }
end

local function draw_edge_to(batch, place)
  if not batch.edge or batch.precedes(place, batch.edge) then
    batch.edge = place
  end
end

local function foresee_edge(batch, sources)
  local times, count, top = {}, 0, batch.start and batch.start.time or math.huge
  for _, source in ipairs(sources) do
    local bounds = not source.index and source.bounds
    for at = 1, bounds and #bounds or 0 do
      if bounds[at] < top then
        count = count + 1
        times[count] = bounds[at]
      end
    end
  end
  Work.spend(batch.ctx, count)
  if count > batch.size then
    draw_edge_to(batch, end_of(Order.nth_highest(times, batch.size)))
  end
end

local function drop_past_edge(batch)
  local kept, count, edge, precedes = {}, 0, batch.edge, batch.precedes
  for _, entry in ipairs(batch.entries) do
    if not precedes(edge, entry) then
      count = count + 1
      kept[count] = entry
    end
  end
  batch.entries, batch.filtered_at = kept, edge
end

-- Draws the edge in to about `size` entries. Their times alone do, unless too many are the same.
local function narrow(batch)
  if not batch.is_upwards then
    local times = {}
    for at, entry in ipairs(batch.entries) do
      times[at] = entry.time
    end
    draw_edge_to(batch, end_of(Order.nth_highest(times, batch.size)))
    drop_past_edge(batch)
  end
  if #batch.entries > batch.size * 1.25 then
    table.sort(batch.entries, batch.precedes)
    Work.spend(batch.ctx, #batch.entries * 4)
    draw_edge_to(batch, batch.entries[batch.size])
    drop_past_edge(batch)
  end
end

local function collect(batch, ctx, rows)
  local entries, deferred, start, edge = batch.entries, batch.deferred, batch.start, batch.edge
  local count, start_time, edge_time, precedes = #entries, start and start.time, edge and edge.time, batch.precedes
  for at = 1, #rows, 2 do
    local id, score = rows[at], rows[at + 1]
    local time = score + 0
    if (deferred[id] or time) == time then
      local entry = { id = id, time = time, score = score, ctx = ctx }
      if (time ~= start_time or precedes(start, entry)) and (time ~= edge_time or not precedes(edge, entry)) then
        count = count + 1
        entries[count] = entry
      end
    end
  end
  if count >= batch.size * 2 then
    narrow(batch)
  end
end

local function range(batch, key, offset, count, ...)
  local to = batch.edge and batch.edge.score or batch.is_upwards and '+inf' or '-inf'
  local rows = redis.call(batch.command, key, batch.from, to, 'LIMIT', offset, count, ...)
  Work.spend(batch.ctx, 3 + #rows / 2)
  return rows
end

local function last_place(source, rows)
  local id, score = rows[#rows - 1], rows[#rows]
  return { id = source.sift and id:match('[^\t]*') or id, time = score + 0, score = score }
end

-- Any number of entries may share the time of `start`, so the first one past it is found by bisection.
local function offset_past_start(batch, source, key, low)
  local high = redis.call('ZCOUNT', key, batch.from, batch.from)
  while low < high do
    local middle = math.floor((low + high) / 2)
    if batch.precedes(batch.start, last_place(source, range(batch, key, digits(middle), '1', 'WITHSCORES'))) then
      high = middle
    else
      low = middle + 1
    end
  end
  return low
end

-- Each collects `count` rows of a timeline at most, and gives the place of the last if there were that many.
local function read_whole(batch, source, name, offset, count)
  local rows = range(batch, source.prefix .. name, offset, count, 'WITHSCORES')
  if rows[1] and (not source.admits or source.admits(name)) then
    collect(batch, source.ctx, rows)
    return rows[count * 2] and last_place(source, rows)
  end
end

-- Most of its rows are thrown away, and their scores would be a third of the cost.
local function read_sifted(batch, source, name, offset, count)
  local key = source.prefix .. name
  local members = range(batch, key, offset, count)
  local member = members[#members]
  if member then
    local last = last_place(source, { member, redis.call('ZSCORE', key, member) })
    Work.spend(batch.ctx, #members / 4)
    collect(batch, source.ctx, source.sift(members, batch.deferred, last.time))
    return members[count + 0] and last
  end
end

-- Gives a *reader*, with which to go on, if the timeline may have more. `count` is digits.
local function read(batch, source, name, offset, count)
  local last = (source.sift and read_sifted or read_whole)(batch, source, name, offset, count)
  if last then
    -- A source's own `share` is seldom short by much.
    local growth = source.share and offset == '0' and 0.25 or 2
    local reader = { source = source, name = name, offset = offset + count, count = math.ceil(count * growth), last = last }
    if batch.start and not batch.precedes(batch.start, reader.last) then
      reader.offset, reader.last = offset_past_start(batch, source, source.prefix .. name, reader.offset), nil
    end
    return reader
  end
end

local function read_shares(batch, sources)
  local limit = batch.is_upwards and batch.start or not batch.is_upwards and batch.edge
  local reaching, total, readers = {}, 0, {}
  for at, source in ipairs(sources) do
    reaching[at] = Sources.reaching(source, limit and limit.time or -math.huge)
    total = total + #reaching[at]
  end
  local share = digits(math.ceil(batch.size / math.max(total, 1)) + 1)
  for at, source in ipairs(sources) do
    local count = source.share and digits(math.min(source.share * batch.size + 2, MAX_ROWS_AT_ONCE)) or share
    for _, name in ipairs(reaching[at]) do
      readers[#readers + 1] = read(batch, source, name, '0', count)
    end
    if not batch.edge and #batch.entries >= batch.size then
      narrow(batch)
    end
  end
  return readers
end

local function read_further(batch, readers)
  local unfinished = {}
  if #batch.entries > batch.size * (batch.filtered_at and 1.25 or 1) then
    narrow(batch)
  end
  for _, reader in ipairs(readers) do
    local last, source = reader.last, reader.source
    if last and (batch.further_rows >= MAX_FURTHER_ROWS or source.has_given_up) then
      draw_edge_to(batch, last)
    end
    if not (last and batch.edge and batch.precedes(batch.edge, last)) then
      local count = math.min(reader.count, MAX_ROWS_AT_ONCE)
      batch.further_rows = batch.further_rows + count
      unfinished[#unfinished + 1] = read(batch, source, reader.name, digits(reader.offset), digits(count))
    end
  end
  return unfinished
end

-- Gives about `size` entries of a page (lib/merge.lua) in order, and the edge, or nil if the page's window has no more.
function Batch.next(page, sources, size)
  local batch = {
    ctx = page.ctx, start = page.start, edge = page.stop, deferred = page.deferred, is_upwards = page.is_upwards,
    precedes = page.precedes, size = size, entries = {}, further_rows = 0,
    command = page.is_upwards and 'ZRANGEBYSCORE' or 'ZREVRANGEBYSCORE',
    from = page.start and page.start.score or page.is_upwards and '-inf' or '+inf',
  }
  if not batch.is_upwards then
    foresee_edge(batch, sources)
  end
  batch.filtered_at = batch.edge
  local readers = read_shares(batch, sources)
  while readers[1] do
    readers = read_further(batch, readers)
  end
  if batch.edge ~= batch.filtered_at then
    drop_past_edge(batch)
  end
  -- The entries of a single timeline come in order.
  if sources[2] or sources[1] and sources[1].names[2] then
    table.sort(batch.entries, batch.precedes)
  end
  Work.spend(page.ctx, #batch.entries * 2)
  return batch.entries, batch.edge ~= page.stop and batch.edge or nil
end

return Batch
