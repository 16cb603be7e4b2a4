-- @include feed/shard, feed/work, feed/tabs, feed/reactions

-- Reads a post's counts.
local Counts = {}

local NONE = { reactions = '{}', replies = '0', reposts = '0', thread = '0' }

local function leave_out_deleted(ctx, post, counts)
  local reactions = cjson.decode(counts.reactions)
  for user in pairs(ctx.gone) do
    local replies = redis.call('ZLEXCOUNT', Shard.key(ctx, 'replied', user), Tabs.starting_with(post.generation))
    counts.replies = tostring(counts.replies - replies)
    for _, kind in ipairs(Reactions.held(ctx, post, user)) do
      if kind == '' then
        counts.reposts = tostring(counts.reposts - 1)
      else
        reactions[kind] = reactions[kind] > 1 and reactions[kind] - 1 or nil
      end
    end
    Work.spend(ctx, 5)
  end
  counts.reactions = cjson.encode(reactions)
end

-- Gives `reactions` as JSON, and `replies`, `reposts` and `thread` as digits. Deleted users who are yet to be swept
-- are left out.
function Counts.of(ctx, post)
  if post.generation and not post.counts then
    local fields = redis.call('HMGET', Shard.key(ctx, 'life', post.generation), 'reactions', 'replies', 'reposts')
    post.counts = { reactions = fields[1] or '{}', replies = fields[2] or '0', reposts = fields[3] or '0', thread = '0' }
    if next(ctx.gone) then
      leave_out_deleted(ctx, post, post.counts)
    end
  end
  return post.counts or NONE
end

return Counts
