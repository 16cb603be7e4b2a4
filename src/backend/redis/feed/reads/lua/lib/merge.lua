-- @include time, feed/work, feed/reads/batch, feed/reads/order, feed/reads/privacy

-- Merges timelines into a page. Every list of the store and of a viewer is read this way.
--
-- The page is a *window* of its list, as window.rs writes it: a `limit`, `isUpwards`, a place to `start` past, and one
-- to `stop` short of. Each entry in it is offered, in order, to the list's `take(reply, entry)`, which either appends an
-- item and gives true, or passes over it. So a page is filtered before it is cut. An id can be in several timelines at
-- different times. If `take` gives false and the time at which the id belongs, its other entries are not offered.
--
-- A page may lie behind any number of entries that are gone or hidden. So when a script's work is spent it replies
-- with what it has, and with the *rest*: where to start, and a `part`, which window.rs hands to the next script unread.
--
-- Reply: ok, the rests as a JSON list or '', then the time, id and item of each entry
local Merge = {}

local MAX_BATCH, MAX_DEFERRED = 1100, 2000

local function place_of(given)
  return given and { time = given.score + 0, score = given.score, id = given.id }
end

function Merge.open(ctx, window, take, reply)
  local deferred = window.part and window.part.deferred or {}
  for id, score in pairs(deferred) do
    deferred[id] = score + 0
  end
  return {
    ctx = ctx, take = take, reply = reply or { 'ok', '' }, wanted = window.limit, deferred = deferred,
    start = place_of(window.start), stop = place_of(window.stop),
    is_upwards = window.isUpwards, precedes = window.isUpwards and Order.up or Order.down,
  }
end

-- Whether this script has no more to add to the page.
function Merge.is_over(page)
  return page.has_ended or page.wanted == 0 or Work.is_spent(page.ctx)
end

local function offer(page, entry)
  local reply = page.reply
  local n = #reply
  reply[n + 1], reply[n + 2] = entry.score, entry.id
  local is_taken, time = page.take(reply, entry)
  -- With a question open the page will be thrown away, and goes on only to find more to ask. Any number of entries
  -- may turn out to be closed, so each run looks about twice as far as the last.
  if Privacy.question(page.ctx) then
    page.lookahead = (page.lookahead or Privacy.count_answers(page.ctx)) - 1
    is_taken = page.lookahead < 0
  end
  if is_taken then
    page.wanted = page.wanted - 1
  else
    reply[n + 1], reply[n + 2], page.deferred[entry.id] = nil, nil, time or page.deferred[entry.id]
  end
  return is_taken
end

-- Offers entries that are in order and past the page's start. False if it could not offer them all.
function Merge.offer_all(page, entries)
  local stop, is_taken = page.stop, false
  for at = 1, #entries do
    local entry, last = entries[at], page.start
    if not (last and last.id == entry.id and last.time == entry.time) then
      if stop and not page.precedes(entry, stop) then
        page.has_ended = true
      end
      if Merge.is_over(page) then
        return false
      end
      is_taken = false
    end
    page.start, is_taken = entry, is_taken or offer(page, entry)
  end
  return true
end

-- Goes on until the page is over, or `should_pause()`.
function Merge.run(page, sources, should_pause)
  local ctx, growth = page.ctx, 1
  while not Merge.is_over(page) and not (should_pause and should_pause()) do
    local entries, edge = Batch.next(page, sources, math.min(math.ceil((page.wanted * 1.05 + 1) * growth), MAX_BATCH))
    -- The first batch is free, so that a script with many timelines to open always gets further.
    if not ctx.has_opened then
      ctx.has_opened = true
      Work.restart(ctx)
    end
    if Merge.offer_all(page, entries) then
      page.start, page.has_ended = edge or page.start, page.has_ended or not edge
    end
    growth = math.min(growth * 3, MAX_BATCH)
  end
end

-- The rest of a list from a place on.
function Merge.rest(start, part)
  return { start = start and { score = start.score, id = start.id }, part = part }
end

local function deferred_scores(page)
  local scores, count = {}, 0
  for id, time in pairs(page.deferred) do
    scores[id], count = count < MAX_DEFERRED and digits(time) or nil, count + 1
  end
  return scores
end

-- `part` goes with the rest of this page, and `other` is a further rest.
function Merge.reply(page, part, other)
  local rests = { other }
  if not page.has_ended then
    part.deferred = page.wanted > 0 and deferred_scores(page) or nil
    rests[#rests + 1] = Merge.rest(page.start, part)
  end
  page.reply[2] = rests[1] and cjson.encode(rests) or ''
  return Privacy.question(page.ctx) or page.reply
end

function Merge.page(ctx, window, sources, take)
  local page = Merge.open(ctx, window, take)
  Merge.run(page, sources)
  return Merge.reply(page, {})
end

return Merge
