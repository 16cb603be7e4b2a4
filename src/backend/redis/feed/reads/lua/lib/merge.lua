-- @include time, feed/context, feed/work, feed/reads/horizon, feed/reads/readers, feed/reads/window

-- Merges timelines into one page, and writes nothing.
--
-- A *source* is `{ kind = ..., next = ... }`. Each call of `next` gives the name of a timeline of that kind and
-- an upper bound on its times, highest bound first, and then nil. lib/followees.lua makes those of followees.
--
-- A timeline that has been opened has a reader, and the readers form a heap (lib/readers.lua). The merge repeats:
--
--   1. Open each timeline whose bound is not below the time of the heap's first reader. Those that stay shut then
--      have only older entries, so that reader stands at the next entry of the whole list.
--   2. Offer that entry to the caller's `take`, which may find it gone or hidden, and move the reader on.
--
-- So a first page opens about one timeline for each entry, however many there are. A bound says nothing about what
-- lies behind a cursor, so a later page must first look into every timeline whose bound is past its start, which
-- lib/horizon.lua makes cheap. A page that goes up opens all whose bounds are past its start, and no others.
--
-- A page may lie behind any number of entries that are gone or hidden. So when the script's work is spent
-- (lib/work.lua) it replies with what it has, and with where each of its readers stands. merge.rs passes that
-- to the next call unread, which goes on from there.

-- A source of the timelines with these names, all of which are opened.
local function timelines(kind, names)
  local at = 0
  return {
    kind = kind,
    next = function()
      at = at + 1
      return names[at], math.huge
    end,
  }
end

-- One line for each timeline that was opened. Those with a reader come first and in the heap's order, so that
-- putting them back moves none. No kind, name or id has a control character.
local function save_readers(opened)
  local lines = {}
  for at, reader in ipairs(heap) do
    opened[reader.kind][reader.name] = nil
    lines[at] = table.concat({ reader.kind, reader.name, digits(reader.time), reader.id, reader.stride or '' }, '\1')
  end
  for kind, names in pairs(opened) do
    for name in pairs(names) do
      lines[#lines + 1] = kind .. '\1' .. name .. '\1\1\1'
    end
  end
  return table.concat(lines, '\2')
end

-- Gives the timelines that have been opened so far, as a set of names for each kind.
local function restore_readers(sources)
  local opened = {}
  for _, source in ipairs(sources) do
    opened[source.kind] = {}
  end
  for kind, name, time, id, stride in saved_readers:gmatch('([^\1\2]+)\1([^\1]*)\1([^\1]*)\1([^\1]*)\1(%d*)') do
    opened[kind] = opened[kind] or {}
    opened[kind][name] = true
    if time ~= '' then
      local reader = { kind = kind, name = name, timeline = timeline_of(kind, name), time = tonumber(time), id = id }
      reader.stride = tonumber(stride)
      lift(reader, #heap + 1)
    end
  end
  return opened
end

-- Nothing older is in the window.
local function lowest_time()
  local edge = upwards and start or not upwards and stop
  return edge and edge.time or -math.huge
end

-- Moves a source on to its next timeline, which it keeps as `name` and `bound`.
local function draw(source)
  local name, bound = source.next()
  source.name, source.bound = name, name and bound or -math.huge
end

-- Opens the timelines that could hold an entry before the heap's first. The highest bound of all goes first, since its
-- entry may spare the others.
local function open_rivals(sources, opened, lowest)
  while sources[1] do
    local source = sources[1]
    for at = 2, #sources do
      source = sources[at].bound > source.bound and sources[at] or source
    end
    local kind, name, bound, first = source.kind, source.name, source.bound, heap[1]
    if not name or bound < lowest or (first and not upwards and bound < first.time) or is_spent() then
      return
    elseif not opened[kind][name] then
      opened[kind][name] = true
      open_reader(kind, name, bound)
    end
    draw(source)
  end
end

-- Calls `take(reply, reader)` for each entry in the window, in order, until it has given true `limit` times.
-- `take` appends what the caller wants of the entry to the reply, and spends what that costs.
--
-- Reply: ok, '' (lib/followees.lua puts a slice here), the readers if the page is unfinished or '',
--        then what `take` appended
local function merge_page(sources, take)
  local reply, found, lowest = { 'ok', '', '' }, 0, lowest_time()
  local opened = restore_readers(sources)
  Work.restart(ctx)
  for _, source in ipairs(sources) do
    draw(source)
  end
  while true do
    open_rivals(sources, opened, lowest)
    if horizon.put_off[1] and (is_spent() or not heap[1] or heap[1].time < horizon.time) then
      recall_put_off()
    end
    if is_spent() then
      reply[3] = save_readers(opened)
      return reply
    elseif not heap[1] or (stop and not precedes(heap[1], stop)) then
      return reply
    end
    local reader = pop()
    spend(4)
    if (reader.rows or find_place(reader)) and take(reply, reader) then
      found = found + 1
      if found == limit then
        return reply
      end
    end
    advance(reader)
  end
end
