#!lua flags=allow-oom
-- @effect repeatable
-- @include time, feed/shard, feed/work, feed/tabs, feed/posts, feed/cleanup, feed/reactions, replies
-- @include feed/inbox/changes, feed/writes/listing, feed/writes/records, feed/migrations/step

-- Brings posts, reactions, follows and cleanup tasks to the layout of version 5. Before it, a post was a hash. Its
-- counts, and what it leaves when it ends, were in a second hash, `life:<generation>`.
--
-- ARGV and reply as `Step.visit` has them, or unchanged
local BATCH = 200
local ctx = Step.open(KEYS, ARGV)
if not ctx then
  return { 'unchanged' }
end

local function key(kind, name)
  return Shard.key(ctx, kind, name)
end

-- Moves the counts, but for those of replies, which are counted anew. Gives the hash's fields.
local function take_life(generation)
  local life = by_name(redis.call('HGETALL', key('life', generation)))
  for _, field in ipairs({ 'reactions', 'reposts', 'spellings' }) do
    if life[field] then
      redis.call('HSET', key('counts', generation), field, life[field])
    end
  end
  redis.call('DEL', key('life', generation))
  return life
end

-- Gives the post under an id, after moving it if it is still a hash. A parent moves before its replies.
local function moved_post(id)
  local hash = Posts.key(ctx, id)
  if ctx.posts[id] ~= nil or redis.call('TYPE', hash).ok ~= 'hash' then
    return Posts.read(ctx, id)
  end
  local old, due = by_name(redis.call('HGETALL', hash)), redis.call('PEXPIRETIME', hash)
  local life, links = old.life and take_life(old.life) or {}, old.links and cjson.decode(old.links) or {}
  local mentions = Tabs.split(old.mentionLives)
  for at, generation in ipairs(mentions) do
    mentions[at] = links.mentions[at] .. '\t' .. generation
  end
  local post = {
    id = id,
    author = old.authorId,
    time = old.createdAt,
    generation = old.life,
    reservation = old.claim,
    expires_at = due > 0 and digits(due) or nil,
    mentions = mentions[1] and table.concat(mentions, '\t'),
    edited_at = old.editedAt,
    parent_author = life.parentAuthor,
    topics = links.topics and table.concat(links.topics, '\t'),
    keys = links.topics and (life.topics or ''),
    content = (old.data or '') .. '\1' .. old.body,
  }
  if old.parent then
    post.parent, post.parent_generation = old.parent:match('(.*)\t(.*)')
  end
  if post.generation then
    redis.call('ZADD', ctx.root .. 'generations', post.generation:match('^%d+'), id)
  end
  Records.save(ctx, post)
  if post.parent then
    moved_post(post.parent)
  end
  Listing.add(ctx, post)
  Work.spend(ctx, 40 + #post.record / 128)
  return post
end

-- Calls `each` with the members and scores of a stretch of a sorted set, and gives the next cursor.
local function scan(set, cursor, each)
  local found = redis.call('ZSCAN', set, cursor, 'COUNT', BATCH)
  for at = 1, #found[2], 2 do
    each(found[2][at], found[2][at + 1])
    Work.spend(ctx, 6)
  end
  return found[1]
end

local VISITORS = {}

function VISITORS.post(id)
  moved_post(id)
end

-- The hash of a post that has ended, and is yet to be cleaned up.
function VISITORS.life(generation)
  local id = redis.call('HGET', key('life', generation), 'id')
  local heir = id and moved_post(id)
  local life = take_life(generation)
  if not life.id then
    return
  end
  for _, topic in ipairs(Tabs.split(life.topics)) do
    redis.call('ZREM', key('topic', topic), id)
  end
  if heir then
    Listing.join_topics(ctx, heir)
  end
  if (life.claim or '') ~= '' then
    redis.call('ZADD', ctx.root .. 'unreleased', 0, id .. '\t' .. life.claim)
  end
  Cleanup.add(ctx, 'post', generation, id, life.author, life.parentAuthor or life.author, life.mentions or '')
  Work.spend(ctx, 40)
end

-- Takes off the ids of posts that have expired. One that is still a hash is left to its own visit.
function VISITORS.posts(author, cursor)
  return scan(key('posts', author), cursor, function(id)
    local post = Posts.key(ctx, id)
    local is_hash = redis.call('TYPE', post).ok == 'hash'
    local holder = is_hash and redis.call('HMGET', post, 'authorId', 'parent')
      or { redis.call('GETRANGE', post, 0, #author) }
    if holder[1] ~= (is_hash and author or author .. '\1') or holder[2] then
      Listing.take_off(ctx, 'posts', 'newest', author, id)
      Work.spend(ctx, 10)
    end
  end)
end

function VISITORS.following(user, cursor)
  return scan(key('following', user), cursor, function(followee)
    redis.call('ZADD', key('following-since', user), 0, followee)
    redis.call('ZADD', key('followers-since', followee), 0, user)
  end)
end

function VISITORS.marked(name)
  local rows = redis.call('ZPOPMIN', key('marked', name), BATCH)
  for at = 1, #rows, 2 do
    redis.call('ZADD', key(Reactions.REACTORS, name), rows[at + 1], rows[at])
    redis.call('ZADD', Reactions.by_user_key(ctx, rows[at]), rows[at + 1], name)
  end
  Work.spend(ctx, #rows * 5)
  return #rows == BATCH * 2 and 'more' or nil
end

function VISITORS.reposts(user, cursor)
  return scan(key('reposts', user), cursor, function(id, time)
    redis.call('ZADD', ctx.root .. 'all-reposts', time, id .. '\t' .. user)
  end)
end

function VISITORS.reposters(_, cursor)
  return scan(ctx.root .. 'reposters', cursor, function(user)
    redis.call('ZADD', ctx.root .. 'reposters', '+inf', user)
  end)
end

-- The task of an ended post comes from the visit to its hash.
function VISITORS.chores()
  local task = redis.call('LPOP', ctx.root .. 'chores')
  if task and not task:find('^life\t') then
    Cleanup.add(ctx, (task:gsub('^marks\t', 'reactors\t')))
  end
  return task and 'more' or nil
end

-- A post's reservation no longer expires, but is released when the post ends.
function VISITORS.claim(id)
  redis.call('PERSIST', key('claim', id))
end

-- Every badge is counted once anew.
function VISITORS.stamp()
  Changes.note(ctx, Changes.EVERYONE)
end

for _, kind in ipairs({ 'marks', 'replied', 'hold', 'expiring' }) do
  VISITORS[kind] = function(name)
    redis.call('UNLINK', name == '' and ctx.root .. kind or key(kind, name))
  end
end

-- The clearer also sees to what the shard had queued for others.
Cleanup.call_clearer(ctx)
return Step.visit(ctx, ARGV, VISITORS)
