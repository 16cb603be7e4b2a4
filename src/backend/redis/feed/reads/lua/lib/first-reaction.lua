-- @include feed/work, feed/reactions

-- A user may hold several kinds of reaction on a post. In a list of reactors or of posts, only the first one counts.
local FirstReaction = {}

-- Gives its kind and its time.
function FirstReaction.of(ctx, post, user)
  local first, first_time
  for _, kind in ipairs(Reactions.held(ctx, post, user)) do
    local time = kind ~= '' and tonumber(Reactions.time_of(ctx, post, kind, user))
    if time and (not first or time < first_time) then
      first, first_time = kind, time
    end
    Work.spend(ctx, 5)
  end
  return first, first_time
end

return FirstReaction
