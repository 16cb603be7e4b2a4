#!lua flags=allow-oom
-- @effect repeatable
-- @include feed/context, feed/writes/clearing, feed/writes/post-hashes, feed/migrations/step

-- Lists users in `users`. On an author's timeline, it lists the posts that will expire in `expiring`, and takes off
-- those that are gone.
--
-- ARGV  the ZSCAN cursor in the first key, then the names of `user:` and `posts:` keys
-- Reply: ok | again, the ARGV to go on with | unchanged
local POSTS_PER_SCAN = 200
if is_done then
  return { 'unchanged' }
end

local function index_posts(author, cursor)
  local scan, gone = redis.call('ZSCAN', key('posts', author), cursor, 'COUNT', POSTS_PER_SCAN), {}
  for at = 1, #scan[2], 2 do
    local id = scan[2][at]
    if redis.call('HGET', key('post', id), 'authorId') == author then
      track_expiry(id)
    else
      gone[#gone + 1] = id
    end
  end
  if gone[1] then
    unlist(author, gone)
  end
  spend(10 + #scan[2] * 5)
  return scan[1]
end

local cursor, at = ARGV[1], 2
while ARGV[at] do
  if is_spent() then
    return { 'again', cursor, unpack(ARGV, at) }
  end
  local kind, id = ARGV[at]:match('(.-):(.*)')
  if kind == 'posts' then
    cursor = index_posts(id, cursor)
  elseif user_exists(id) then
    redis.call('ZADD', all_users, 0, id)
    spend(6)
  end
  at = cursor == '0' and at + 1 or at
end
return { 'ok' }
