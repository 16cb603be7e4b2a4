-- @include time, feed/work, feed/tabs, feed/users, feed/spaces

-- Reads posts. A post lies in the shard of its thread, which is that of the first post's author.
--
-- It is stored as one string, its *record*, which takes less than half the memory of a hash. The fields below have the
-- byte 1 between them, which only the body may hold. One that does not apply is empty, and a list has tabs.
--
--   author, time
--   generation                 tells it from others that had its id. It gets one when something first refers to it
--   parent, parent_generation  for a reply
--   audience                   'followers', or the key of a space
--   hidden                     'store' or 'viewer', whoever hid it
--   reservation                that of its id, if the id belongs in another shard
--   expires_at
--   mentions                   each user and their generation, so that a later user with that id is not mentioned
--
-- Few scripts need the rest, which `Posts.details` reads:
--
--   edited_at, parent_author
--   keys                       the keys of its topics, if they differ from the names
--   topics                     as they were typed
--   data, body                 together its `content`
local Posts = {}

local HEAD = '^([^\1]*)\1([^\1]*)\1([^\1]*)\1([^\1]*)\1([^\1]*)\1([^\1]*)\1([^\1]*)\1([^\1]*)\1([^\1]*)\1([^\1]*)\1()'
local DETAILS = '^([^\1]*)\1([^\1]*)\1([^\1]*)\1([^\1]*)\1()'

function Posts.key(ctx, id)
  return ctx.root .. 'post:' .. id
end

-- In the table a field that does not apply is nil, and a space's post has the `audience` 'space' and its key as `space`.
function Posts.parse(id, record)
  local author, time, generation, parent, parent_generation, audience, hidden, reservation, expires_at, mentions, rest =
    record:match(HEAD)
  local post = {
    id = id,
    author = author,
    time = time,
    generation = generation ~= '' and generation or nil,
    reservation = reservation ~= '' and reservation or nil,
    record = record,
    details_at = rest,
  }
  if parent ~= '' then
    post.parent, post.parent_generation = parent, parent_generation
  elseif audience == 'followers' then
    post.audience = audience
  elseif audience ~= '' then
    post.audience, post.space = 'space', audience
  end
  if hidden ~= '' or expires_at ~= '' or mentions ~= '' then
    post.hidden, post.expires_at = hidden ~= '' and hidden or nil, expires_at ~= '' and expires_at or nil
    post.mentions = mentions ~= '' and mentions or nil
  end
  return post
end

-- Adds the other fields to the post's table. These stay '' where they do not apply.
function Posts.details(post)
  if not post.content then
    local content_at
    post.edited_at, post.parent_author, post.keys, post.topics, content_at = post.record:match(DETAILS, post.details_at)
    post.content = post.record:sub(content_at)
  end
  return post
end

-- The post under an id in this shard, or false.
function Posts.read(ctx, id)
  local post = ctx.posts[id]
  if post == nil then
    local record = redis.call('GET', ctx.root .. 'post:' .. id)
    post = record and Posts.parse(id, record)
    ctx.posts[id] = post
    Work.spend(ctx, record and 4 + #record / 512 or 2)
  end
  return post
end

-- False if that post has ended. A generation starts with a stamp, by which `generations` has the post's id.
function Posts.with_generation(ctx, generation)
  local stamp = generation:match('^%d+')
  local id = redis.call('ZRANGEBYSCORE', ctx.root .. 'generations', stamp, stamp)[1]
  local post = id and Posts.read(ctx, id)
  return post and post.generation == generation and post or false
end

-- Goes through the posts that have a generation, in an order that has each reply after its parent. Gives those of the
-- next `count` past a stamp that are still stored, and the stamp to go on past, or nil at the end.
function Posts.after_generation(ctx, stamp, count)
  local rows = redis.call('ZRANGEBYSCORE', ctx.root .. 'generations', '(' .. stamp, '+inf', 'WITHSCORES', 'LIMIT', 0, count)
  local posts = {}
  for at = 1, #rows, 2 do
    posts[#posts + 1] = Posts.read(ctx, rows[at]) or nil
    if at == count * 2 - 1 or Work.is_spent(ctx) then
      return posts, digits(rows[at + 1])
    end
  end
  return posts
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

-- The post of a deleted user or space counts as gone although it may not be removed yet, and so does all beneath it.
function Posts.stands(ctx, post)
  while post and post.parent do
    post = redis.call('SISMEMBER', ctx.root .. 'unswept', post.author) == 0 and Posts.parent_of(ctx, post)
  end
  return post and Users.exists(ctx, post.author) and (not post.space or Spaces.of_key(ctx, post.space))
end

-- Gives a post that stands, or nil and the reply to send. `reservation` is '' in the shard of the post's id, and
-- otherwise the reservation that led here. Without one, any post will do.
function Posts.find(ctx, id, reservation)
  local post = Posts.read(ctx, id)
  if Posts.stands(ctx, post) and (not reservation or (post.reservation or '') == reservation) then
    return post
  end
  local elsewhere = not ctx.is_only_shard and redis.call('GET', ctx.root .. 'claim:' .. id)
  return nil, elsewhere and { 'elsewhere', elsewhere } or { 'missing' }
end

-- A reply keeps its topics, but is in none of their lists.
function Posts.topic_keys(_, post)
  Posts.details(post)
  return Tabs.split(not post.parent and (post.keys ~= '' and post.keys or post.topics))
end

-- The ids of all whom it mentions.
function Posts.mentions(_, post)
  return Tabs.split((post.mentions or ''):gsub('([^\t]+)\t[^\t]+', '%1'))
end

function Posts.expires_at(_, post)
  return post.expires_at
end

-- Appends what `Reply::post` reads, without the mentions of users who are deleted or whom `hides` names.
function Posts.append(ctx, reply, post, hides)
  local n, mentions = #reply, ''
  if post.mentions then
    for id, generation in post.mentions:gmatch('([^\t]+)\t([^\t]+)') do
      local user = Users.read(ctx, id)
      if generation == (user and user.generation or redis.call('HGET', ctx.root .. 'guests', id)) then
        mentions = hides and hides(id) and mentions or mentions .. '\t' .. id
      end
      Work.spend(ctx, 6)
    end
  end
  reply[n + 1], reply[n + 2], reply[n + 3] = post.id, post.record, mentions
  Work.spend(ctx, 2 + #post.record / 512)
  return reply
end

return Posts
