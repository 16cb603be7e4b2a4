#!lua flags=no-writes
-- @effect repeatable
-- @include time, feed/work, feed/merge, feed/viewer/on-post, feed/viewer/kinds, feed/viewer/marks, feed/viewer/views

-- Reads a page of those who have reacted to a post. One who holds several kinds shows once, at their first.
--
-- ARGV  as in lib/on-post.lua, then a kind's key or '' for all, and the window (lib/window.lua)
-- Reply: as in lib/merge.lua, with users | missing | elsewhere, reservation
local early, post, sight = begin_on_post()
if early then
  return early
end
local names, wanted = {}, kind_on(post.life, ARGV[4])
for kind in pairs(post.life and reaction_counts(post.life) or {}) do
  names[#names + 1] = (wanted == '' or wanted == kind) and mark_name(post.life, kind) or nil
end

local function is_first(user, time)
  for _, name in ipairs(names[2] and marks_on(post.life, user) or {}) do
    local kind = name:sub(#post.life + 2)
    spend(5)
    if kind ~= '' and tonumber(has_mark(user, post.life, kind)) < time then
      return false
    end
  end
  return true
end

local last_taken
return merge_page({ timelines('marked', names) }, function(reply, reader)
  local user = reader.id
  if user ~= last_taken and not sight.hides(user) and is_first(user, reader.time) then
    last_taken = user
    append_person(append(reply, digits(reader.time), user, 'user'), user)
    return true
  end
end)
