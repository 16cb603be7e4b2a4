-- @include feed/work, feed/users, feed/posts, feed/counts, feed/reactions, feed/reads/visibility

-- Writes what a viewer gets into a reply, as views.rs reads it.
local Views = {}

local NOBODY = {}

function Views.append_values(reply, ...)
  local n, values = #reply, { ... }
  for at = 1, #values do
    reply[n + at] = values[at]
  end
  return reply
end

-- One who lives in another shard has only an id here, and is fetched from there.
function Views.append_person(ctx, reply, user)
  if not Users.append(ctx, reply, user) then
    Views.append_values(reply, user, '', '', '')
  end
  Work.spend(ctx, 5 + #reply[#reply] / 256)
end

function Views.append_people(ctx, reply, users)
  reply[#reply + 1] = tostring(#users)
  for at = 1, #users do
    Views.append_person(ctx, reply, users[at])
  end
end

-- `reposters` are those through whom the post is on a page.
function Views.append(ctx, reply, post, reposters)
  Posts.append(ctx, reply, post, Visibility.of(ctx, ctx.me).hides)
  Views.append_person(ctx, reply, post.author)
  local counts, n = Counts.of(ctx, post), #reply
  local has_any = ctx.me and (counts.reactions ~= '{}' or counts.reposts ~= '0')
  reply[n + 1], reply[n + 2] = Posts.expires_at(ctx, post) or '', counts.reactions
  reply[n + 3], reply[n + 4] = counts.replies, counts.reposts
  reply[n + 5] = has_any and Reactions.held(ctx, post, ctx.me) or NOBODY
  Views.append_people(ctx, reply, reposters or NOBODY)
  Work.spend(ctx, 12)
  return reply
end

return Views
