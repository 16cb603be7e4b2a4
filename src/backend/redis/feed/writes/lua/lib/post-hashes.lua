-- @include feed/context, feed/posts, feed/writes/indexes

-- The author of a post in this shard, and the reservation of its id if that lies in another shard.
-- A deleted user's post counts as gone although the sweep may not have reached it, and so does a reply
-- beneath any post that is gone. A reply lies in the shard of its thread, where its author may be only a remote user.
local function live_post(id)
  local post = redis.call('HMGET', key('post', id), 'authorId', 'claim', 'parent')
  local author, parent = post[1], post[3]
  while parent do
    local parent_id, generation = parent:match('(.*)\t(.*)')
    local above = redis.call('HMGET', key('post', parent_id), 'authorId', 'life', 'parent')
    if above[2] ~= generation or redis.call('SISMEMBER', deleting, author) == 1 then
      return
    end
    author, parent = above[1], above[3]
  end
  if author and user_exists(author) then
    return post[1], post[2]
  end
end

-- Gives a post's author, or nil and the reply to send. `reservation` is '' in the shard of the post's
-- id, and otherwise the reservation that led here.
local function find_post(id, reservation)
  local author, own_reservation = live_post(id)
  if author and (own_reservation or '') == reservation then
    return author
  end
  local elsewhere = redis.call('GET', key('claim', id))
  return nil, elsewhere and { 'elsewhere', elsewhere } or { 'missing' }
end

-- As the post is now.
local function append_post(reply, id)
  local read = ctx.posts
  read[id] = nil
  Posts.append(ctx, reply, Posts.read(ctx, id))
end

local function unlist(author, ids)
  take_off_timeline('posts', newest, author, ids)
end
