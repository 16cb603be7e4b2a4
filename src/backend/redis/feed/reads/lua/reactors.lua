#!lua flags=no-writes
-- @effect repeatable
-- @include time, feed/context, feed/call, feed/reactions, feed/reads/merge, feed/reads/views, feed/reads/visibility

-- Reads a page of those who have reacted to a post. One who holds several kinds shows once, at their first.
--
-- ARGV  as in `Visibility.find_post`, then a kind's key or '' for all, and the window (lib/window.lua)
-- Reply: as in lib/merge.lua, with users | missing | elsewhere, reservation
local early, post = Visibility.find_post(Call.read(ctx, ARGV[1]))
if early then
  return early
end
local names, wanted = {}, Reactions.spelling(ctx, post, ARGV[2])
for _, kind in ipairs(Reactions.kinds(ctx, post)) do
  names[#names + 1] = (wanted == '' or wanted == kind) and Reactions.name(post, kind) or nil
end

local function is_first(user, time)
  for _, kind in ipairs(names[2] and Reactions.held(ctx, post, user) or {}) do
    spend(5)
    if kind ~= '' and tonumber(Reactions.time_of(ctx, post, kind, user)) < time then
      return false
    end
  end
  return true
end

local last_taken
return merge_page({ timelines(Reactions.REACTORS, names) }, function(reply, reader)
  local user = reader.id
  if user ~= last_taken and not Visibility.of(ctx, ctx.me).hides(user) and is_first(user, reader.time) then
    last_taken = user
    Views.append_person(ctx, Views.append_values(reply, digits(reader.time), user, 'user'), user)
    return true
  end
end)
