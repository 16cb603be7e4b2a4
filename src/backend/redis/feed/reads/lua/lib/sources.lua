-- A *timeline* is a sorted set of ids by time, and a *source* is some timelines of one shard:
--
--   ctx     the shard
--   prefix  what starts the key of each, which ends with one of the `names`
--   bounds  if they are known, an upper bound on the times in each
--   index   if the bounds are only rough, a sorted set of the names with better ones
--   admits  if given, says of a name whether its timeline can have anything for the page
--   sift    for a shard's timeline of everybody's posts, gives the rows of the wanted members (lib/followees.lua)
--   share   with `sift`, about how many members must be read for each entry of a page
local Sources = {}

function Sources.timelines(ctx, prefix, names)
  return { ctx = ctx, prefix = prefix, names = names }
end

function Sources.timeline(ctx, key)
  return Sources.timelines(ctx, key, { '' })
end

-- Those of the timelines that are in an index, with their bounds from it.
function Sources.indexed(ctx, prefix, names, index)
  local source, count = Sources.timelines(ctx, prefix, {}), 0
  local kept, bounds, scores = source.names, {}, names[1] and redis.call('ZMSCORE', index, unpack(names))
  for at = 1, #names do
    local score = scores[at]
    if score then
      -- Arithmetic reads a number faster than `tonumber`.
      count = count + 1
      kept[count], bounds[count] = names[at], score + 0
    end
  end
  source.bounds = bounds
  return source
end

-- The names of the timelines that may have an entry at this time or later.
function Sources.reaching(source, time)
  local names, bounds, reaching = source.names, source.bounds, {}
  if not bounds then
    return names
  end
  for at = 1, #names do
    if bounds[at] >= time then
      reaching[#reaching + 1] = names[at]
    end
  end
  if source.index then
    return Sources.reaching(Sources.indexed(source.ctx, source.prefix, reaching, source.index), time)
  end
  return reaching
end

return Sources
