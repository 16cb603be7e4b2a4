-- Stores a post's record (lib/posts.lua), and lists a first post by its author. It includes nothing, since it is all that
-- publish-plain.lua needs.
--
-- The server expires a post by itself, and tells nobody. So `expiries` has the id of each post that will expire, by
-- when, and the hash `remains` has its record without the content, from which the clearer removes what it leaves.
local Storing = {}

-- Stores a post as its table has it. A new one needs only the fields that apply, and `content`.
function Storing.save(ctx, post)
  local head = post.author .. '\1' .. post.time .. '\1' .. (post.generation or '')
    .. '\1' .. (post.parent or '') .. '\1' .. (post.parent_generation or '')
    .. '\1' .. (post.space or post.audience or '') .. '\1' .. (post.hidden or '') .. '\1' .. (post.reservation or '')
    .. '\1' .. (post.expires_at or '') .. '\1' .. (post.mentions or '')
    .. '\1' .. (post.edited_at or '') .. '\1' .. (post.parent_author or '')
    .. '\1' .. (post.keys ~= post.topics and post.keys or '') .. '\1' .. (post.topics or '') .. '\1'
  local key = ctx.root .. 'post:' .. post.id
  post.record, ctx.posts[post.id] = head .. post.content, post
  if post.expires_at then
    redis.call('SET', key, post.record, 'PXAT', post.expires_at)
    redis.call('ZADD', ctx.root .. 'expiries', post.expires_at, post.id)
    redis.call('HSET', ctx.root .. 'remains', post.id, head)
  else
    redis.call('SET', key, post.record)
  end
end

-- Takes first posts of one author. An import has many, and adds them to each list in one command.
function Storing.list(ctx, author, posts)
  local own, all, latest = {}, {}, posts[1].time
  for at = 1, #posts do
    local post = posts[at]
    own[at * 2 - 1], own[at * 2] = post.time, post.id
    all[at * 2 - 1], all[at * 2] = post.time, post.id .. '\t' .. author
    latest = at > 1 and post.time + 0 > latest + 0 and post.time or latest
  end
  redis.call('ZADD', ctx.root .. 'posts:' .. author, unpack(own))
  redis.call('ZADD', ctx.root .. 'newest', 'GT', latest, author)
  redis.call('ZADD', ctx.root .. 'all-posts', unpack(all))
end

return Storing
