-- @include feed/viewer/call, feed/viewer/privacy, feed/viewer/sight, feed/viewer/inbox

-- Whether a user is to hear of something that `me` does, which may concern a post.
local function is_told(user, post)
  if is_trusted or user == me then
    return false
  end
  local sight = sight_of(user)
  return not sight.hides(me) and not sight.mutes(me) and (not post or sight.sees(post))
end

-- Comes before a write that may alert these users to a reply. Gives the question to send first (lib/privacy.lua).
local function ask_before_alerts(users, post)
  for _, user in ipairs(post.parent and not is_only_shard and users or {}) do
    is_told(user, post)
  end
  return privacy_question()
end

local function alert(user, group, time, post)
  if is_told(user, post) then
    add_actor(user, group, me, time)
  end
end
