-- @include time, feed/work, feed/posts

-- Reads a post's counts. They are a hash, made at the first, so that a page need not ask for the size of each set.
local Counts = {}

local NONE = { reactions = '{}', replies = '0', reposts = '0', thread = '0' }

-- Gives `reactions` as a JSON object by kind, `replies`, `reposts` and `thread` as digits, and any `spellings`
-- (lib/reactions.lua). A writer keeps that table up to date.
function Counts.stored(ctx, post)
  if post.generation and not post.counts then
    local fields =
      redis.call('HMGET', ctx.root .. 'counts:' .. post.generation, 'reactions', 'replies', 'reposts', 'thread', 'spellings')
    post.counts = {
      reactions = fields[1] or '{}',
      replies = fields[2] or '0',
      reposts = fields[3] or '0',
      thread = fields[4] or '0',
      spellings = fields[5],
    }
  end
  return post.counts or NONE
end

-- What a reply adds to the `thread` of each post above it.
function Counts.weight(ctx, reply)
  return reply.hidden and 0 or 1 + Counts.stored(ctx, reply).thread
end

local function without_deleted(ctx, post, stored)
  local reactions, replies, reposts, thread = cjson.decode(stored.reactions), stored.replies, stored.reposts, stored.thread
  local reactors = ctx.root .. 'reactors:' .. post.generation .. '\t'
  for user in pairs(ctx.gone) do
    for kind, count in pairs(reactions) do
      if redis.call('ZSCORE', reactors .. kind, user) then
        reactions[kind] = count > 1 and count - 1 or nil
      end
      Work.spend(ctx, 2)
    end
    reposts = reposts - (redis.call('ZSCORE', reactors, user) and 1 or 0)
    local own = redis.call('ZINTER', '2', ctx.root .. 'replies:' .. post.generation, ctx.root .. 'replies-by:' .. user)
    for _, id in ipairs(own) do
      local reply = Posts.read(ctx, id)
      if reply and not reply.hidden then
        replies, thread = replies - 1, thread - Counts.weight(ctx, reply)
      end
    end
    Work.spend(ctx, 5)
  end
  return {
    reactions = cjson.encode(reactions),
    replies = digits(replies),
    reposts = digits(reposts),
    thread = digits(thread),
  }
end

-- As `stored`, but without deleted users who are yet to be swept. Only their deeper replies stay in `thread` until then.
function Counts.of(ctx, post)
  local stored = Counts.stored(ctx, post)
  return post.generation and next(ctx.gone) and without_deleted(ctx, post, stored) or stored
end

return Counts
