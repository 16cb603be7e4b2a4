-- @include time, feed/work, feed/tabs, feed/users

-- Reads posts. A post lies in the shard of its thread, which is that of the first post's author.
local Posts = {}

function Posts.key(ctx, id)
  return ctx.root .. 'post:' .. id
end

-- The post under an id in this shard, or false.
function Posts.read(ctx, id)
  local post = ctx.posts[id]
  if post == nil then
    local fields = redis.call('HMGET', Posts.key(ctx, id), 'authorId', 'createdAt', 'life', 'parent', 'claim')
    post = fields[1]
      and { id = id, author = fields[1], time = fields[2], generation = fields[3] or nil, reservation = fields[5] or nil }
    if fields[4] then
      post.parent, post.parent_generation = fields[4]:match('(.*)\t(.*)')
    end
    ctx.posts[id] = post
    Work.spend(ctx, 4)
  end
  return post
end

-- False if that post has ended.
function Posts.with_generation(ctx, generation)
  local id = redis.call('HGET', ctx.root .. 'life:' .. generation, 'id')
  local post = id and Posts.read(ctx, id)
  return post and post.generation == generation and post
end

-- The post that a reply answers, or false if that has ended.
function Posts.parent_of(ctx, reply)
  local parent = Posts.read(ctx, reply.parent)
  return parent and parent.generation == reply.parent_generation and parent
end

-- The first post of a thread, or false if anything above this post has ended.
function Posts.first_of(ctx, post)
  if post and post.parent then
    post.first = post.first or Posts.first_of(ctx, Posts.parent_of(ctx, post))
    return post.first
  end
  return post
end

-- A deleted user's post counts as gone although the sweep may not have reached it, and so does all beneath it.
function Posts.stands(ctx, post)
  while post and post.parent do
    post = redis.call('SISMEMBER', ctx.root .. 'unswept', post.author) == 0 and Posts.parent_of(ctx, post)
  end
  return post and Users.exists(ctx, post.author)
end

-- Gives a post that stands, or nil and the reply to send. `reservation` is '' in the shard of the post's id, and
-- otherwise the reservation that led here.
function Posts.find(ctx, id, reservation)
  local post = Posts.read(ctx, id)
  if Posts.stands(ctx, post) and (post.reservation or '') == reservation then
    return post
  end
  local elsewhere = redis.call('GET', ctx.root .. 'claim:' .. id)
  return nil, elsewhere and { 'elsewhere', elsewhere } or { 'missing' }
end

function Posts.topic_keys(ctx, post)
  return Tabs.split(post.generation and redis.call('HGET', ctx.root .. 'life:' .. post.generation, 'topics'))
end

function Posts.expires_at(ctx, post)
  local due = redis.call('PEXPIRETIME', Posts.key(ctx, post.id))
  return due > 0 and digits(due) or nil
end

-- The post has the generation of each user whom it mentions, so a later user with the same id is not mentioned.
local function filter_mentions(ctx, json, id, hides)
  if not json:find('"mentions":', 1, true) then
    return json
  end
  local links, kept = cjson.decode(json), {}
  local generations = Tabs.split(redis.call('HGET', Posts.key(ctx, id), 'mentionLives'))
  for at, user in ipairs(links.mentions or {}) do
    local generation = redis.call('HGET', Users.key(ctx, user), 'life') or redis.call('HGET', ctx.root .. 'guests', user)
    kept[#kept + 1] = generation == generations[at] and not (hides and hides(user)) and user or nil
    Work.spend(ctx, 6)
  end
  links.mentions = kept[1] and kept
  return cjson.encode(links)
end

-- Appends what `Reply::post` reads, without the mentions of users who are deleted or whom `hides` names.
function Posts.append(ctx, reply, post, hides)
  local fields, n = redis.call('HMGET', Posts.key(ctx, post.id), 'body', 'data', 'editedAt', 'links'), #reply
  reply[n + 1], reply[n + 2], reply[n + 3] = post.id, post.author, post.time
  reply[n + 4], reply[n + 5], reply[n + 6] = fields[1], fields[2] or '', fields[3] or ''
  reply[n + 7] = fields[4] and filter_mentions(ctx, fields[4], post.id, hides) or ''
  Work.spend(ctx, 6 + (#reply[n + 4] + #reply[n + 5]) / 256)
  return reply
end

return Posts
