#!lua flags=allow-oom
-- @effect once
-- @include feed/context, feed/events, feed/writes/clearing, feed/writes/post-events, feed/writes/post-hashes

-- Deletes a post.
--
-- ARGV  id, reservation or '' (lib/posts.lua)
-- Reply: ok, '1' if it has left tasks | missing | elsewhere, reservation
local has_events = Events.open(ctx, KEYS, ARGV)
if has_events then
  return has_events
end
local id, reservation = unpack(ARGV)
local author, reply = find_post(id, reservation)
if not author then
  return reply
end
announce_post('post.deleted', id, author)
local has_life = redis.call('HEXISTS', key('post', id), 'life')
remove_post(id)
return { 'ok', tostring(has_life) }
