-- @include feed/shard, feed/indexes, feed/viewer/mentions

-- The author of a post in this shard, and the reservation of its id if that lies in another shard.
-- A deleted user's post counts as gone although the sweep may not have reached it, and so does a reply
-- beneath any post that is gone. A reply lies in the shard of its thread, where its author may be only a guest.
local function live_post(id)
  local post = redis.call('HMGET', key('post', id), 'authorId', 'claim', 'parent')
  local author, parent = post[1], post[3]
  while parent do
    local parent_id, life = parent:match('(.*)\t(.*)')
    local above = redis.call('HMGET', key('post', parent_id), 'authorId', 'life', 'parent')
    if above[2] ~= life or redis.call('SISMEMBER', deleting, author) == 1 then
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

-- Appends a post's id, author, time, body, data, time of editing and links to `reply`, the last three
-- as '' if it has none. False if this author has no such post. `shard` is its shard's root, if that is not this one.
-- `hides` names the users whose mentions this reader must not get.
local function append_post(reply, id, author, shard, hides)
  local hash = (shard or root) .. 'post:' .. id
  local post = redis.call('HMGET', hash, 'authorId', 'createdAt', 'body', 'data', 'editedAt', 'links')
  if post[1] ~= author then
    return false
  end
  local n = #reply
  reply[n + 1], reply[n + 2], reply[n + 3] = id, author, post[2]
  reply[n + 4], reply[n + 5], reply[n + 6] = post[3], post[4] or '', post[5] or ''
  reply[n + 7] = post[6] and filter_mentions(post[6], shard or root, id, hides) or ''
  return true
end

local function unlist(author, ids)
  take_off_timeline('posts', newest, author, ids)
end
