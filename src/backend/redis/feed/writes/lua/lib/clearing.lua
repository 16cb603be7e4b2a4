-- @include time, feed/context, feed/writes/endings, feed/writes/post-hashes

-- A post ends by deletion, or when the server expires its hash, which tells nobody. So `expiring` lists each post
-- that has an expiry, by when it is due, with all that is needed to clear what it leaves: its id, its author, and
-- its `generation` if it has one. Every end of a post comes to `clear_post`.
local expiring = root .. 'expiring'

local function expiring_entry(id, author, generation)
  return id .. '\t' .. author .. '\t' .. generation
end

-- Lists a post that has been given an expiry, or moves it to its new one.
local function track_expiry(id)
  local due = redis.call('PEXPIRETIME', key('post', id))
  if due > 0 then
    local post = redis.call('HMGET', key('post', id), 'authorId', 'life')
    redis.call('ZADD', expiring, digits(due), expiring_entry(id, post[1], post[2] or ''))
  end
end

-- Removes what a post left. Its hash is gone, and another post may have its id by now.
local function clear_post(id, author, generation)
  redis.call('ZREM', expiring, expiring_entry(id, author, generation))
  if redis.call('HGET', key('post', id), 'authorId') ~= author then
    unlist(author, { id })
  end
  if generation ~= '' then
    end_life(id, author, generation)
  end
end

-- Deletes the post that lies under this id, if there is one.
local function remove_post(id)
  local post = redis.call('HMGET', key('post', id), 'authorId', 'life')
  if post[1] then
    redis.call('DEL', key('post', id))
    clear_post(id, post[1], post[2] or '')
  end
end
