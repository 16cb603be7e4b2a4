#!lua
-- @effect once
-- @include feed/context, feed/events, feed/writes/edits, feed/writes/post-hashes

-- Changes a post's body or data.
--
-- ARGV  id, reservation or '' (lib/posts.lua), then the changes (lib/edits.lua)
-- Reply: ok or unchanged or empty, then the post | missing | elsewhere, reservation
local has_events = Events.open(ctx, KEYS, ARGV)
if has_events then
  return has_events
end
local id, reservation = ARGV[1], ARGV[2]
local author, reply = find_post(id, reservation)
if not author then
  return reply
end
reply = { edit_post(id, author, unpack(ARGV, 3)) }
append_post(reply, id)
return reply
