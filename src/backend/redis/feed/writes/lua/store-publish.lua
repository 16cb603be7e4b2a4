#!lua
-- @effect once
-- @include time, feed/context, feed/events, feed/writes/clearing, feed/writes/intents, feed/writes/new-post
-- @include feed/writes/post-hashes

-- Stores a post, in its author's shard.
--
-- ARGV  step (lib/intents.lua), token, id, author, body, data or '', time or '', ttl in ms or ''
-- Reply: ok, time | no_user, id | taken | elsewhere, reservation | prepared | again
local has_events = Events.open(ctx, KEYS, ARGV)
if has_events then
  return has_events
end
local step, token, id, author, body, data, time, ttl = unpack(ARGV)
local early = pass_gate(step, author, token, not user_exists(author) and { 'no_user', author })
if early then
  return early
end
if step == 'whole' then
  local holder, reply = find_post(id, '')
  if holder then
    return { 'taken' }
  elseif reply[1] == 'elsewhere' then
    return reply
  end
end

local post, timeline = key('post', id), key('posts', author)
time = time ~= '' and time or digits(server_time())
Events.emit(ctx, 'post.published', 'postId', id, 'authorId', author, 'createdAt', tonumber(time))
-- A deleted user's post may still lie under this id.
remove_post(id)
write_post(post, author, time, body, data, '', step == 'commit' and author .. ' ' .. token)
redis.call('ZADD', timeline, time, id)
redis.call('ZADD', newest, 'GT', time, author)

if ttl ~= '' then
  redis.call('PEXPIRE', post, ttl)
  track_expiry(id)
end
return { 'ok', time }
