-- @include feed/reads/visibility, feed/inbox/inbox

-- Tells users of what `me` does.
local Alerts = {}

local function is_told(ctx, user, post)
  if ctx.is_trusted or user == ctx.me then
    return false
  end
  local visibility = Visibility.of(ctx, user)
  return not visibility.hides(ctx.me) and not visibility.mutes(ctx.me) and (not post or visibility.sees(post))
end

-- Comes before a write that may alert these users to a reply. Gives the question to send first, if there is one.
function Alerts.ask(ctx, users, post)
  for _, user in ipairs(post.parent and not ctx.is_only_shard and users or {}) do
    is_told(ctx, user, post)
  end
  return Visibility.question(ctx)
end

function Alerts.send(ctx, user, group, time, post)
  if is_told(ctx, user, post) then
    Inbox.add_actor(ctx, user, group, ctx.me, time)
  end
end

return Alerts
