-- @include feed/context, feed/posts, feed/reads/readers

-- An expired post's id stays on its timelines until it is cleared (lib/clearing.lua). Posts that expire tend to
-- lie together, so a reader that meets one passes over those behind it in strides that grow, at a small part of
-- the cost of merging them.
local FIRST_STRIDE, LONGEST_STRIDE = 16, 1024

-- How many of these keys are missing before the first that exists. One EXISTS counts many.
local function count_missing(keys)
  local low, high = 0, #keys
  local middle = high
  while low < high do
    spend((middle - low) / 2)
    if redis.call('EXISTS', unpack(keys, low + 1, middle)) == 0 then
      low = middle
    else
      high = middle - 1
    end
    middle = math.ceil((low + high) / 2)
  end
  return low
end

-- For a `take` (lib/merge.lua) whose reader stands at the id of a post that is gone from this shard.
local function skip_gone(reader)
  local stride = reader.stride or FIRST_STRIDE
  local rank = redis.call(rank_of, reader.timeline, reader.id) + 1
  local ids = redis.call(range_by_rank, reader.timeline, rank, rank + stride - 1)
  local stem, keys = Posts.key(ctx, ''), {}
  for at = 1, #ids do
    keys[at] = stem .. ids[at]
  end
  spend(12 + #ids)
  local missing = count_missing(keys)
  reader.stride = missing == stride and math.min(stride * 4, LONGEST_STRIDE) or nil
  move_to(reader, rank + missing)
end
