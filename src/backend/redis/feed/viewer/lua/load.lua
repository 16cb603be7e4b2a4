#!lua flags=no-writes
-- @effect repeatable
-- @include feed/work, feed/viewer/call, feed/viewer/sight, feed/viewer/lists, feed/viewer/views

-- Makes views of the leads that timeline.lua gave, but for those that can no longer be seen.
--
-- ARGV  the call (lib/call.lua), '1' if mutes apply, then the leads
-- Reply: ok, how many leads are left for another call, then the view of each of the others
local early = begin(ARGV[1])
if early then
  return early
end
local sight, reply = sight_of(me), { 'ok', '0' }
local function is_shown(user)
  return not sight.hides(user) and not (ARGV[2] == '1' and sight.mutes(user))
end

for at = 3, #ARGV do
  if is_spent() then
    reply[2] = tostring(#ARGV - at + 1)
    break
  end
  local lead, reposters = split(ARGV[at]), {}
  for n = 4, #lead do
    reposters[#reposters + 1] = is_shown(lead[n]) and lead[n] or nil
  end
  local post = post_at(lead[1])
  if post and post.author == lead[2] and post.time == lead[3] and sight.sees(post) and is_shown(post.author) then
    append_view(reply, sight, post, reposters)
  end
end
return reply
