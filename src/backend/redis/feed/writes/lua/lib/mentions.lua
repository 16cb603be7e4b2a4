-- @include feed/call, feed/reads/visibility, feed/inbox/alerts

-- Whom a post mentions, as its record has them (lib/posts.lua).
local Mentions = {}

-- Those of these users who exist for `me`, or nil for none.
function Mentions.of(ctx, users)
  local found = {}
  for _, user in ipairs(users) do
    local generation = not Visibility.of(ctx, ctx.me).hides(user) and Call.generation_of(ctx, user)
    found[#found + 1] = generation and user .. '\t' .. generation or nil
  end
  return found[1] and table.concat(found, '\t')
end

-- The ids of those who are not among the `others`. An id alone would not tell a user from an earlier one who had it.
function Mentions.users(mentions, others)
  local users, listed = {}, '\t' .. (others or '') .. '\t'
  for user, generation in (mentions or ''):gmatch('([^\t]+)\t([^\t]+)') do
    users[#users + 1] = not listed:find('\t' .. user .. '\t' .. generation .. '\t', 1, true) and user or nil
  end
  return users
end

-- The parent's author has been told of the post as a reply.
function Mentions.alert(ctx, users, post, time)
  for _, user in ipairs(users) do
    if user ~= post.parent_author then
      Alerts.send(ctx, user, 'mention:' .. post.generation, time, post)
    end
  end
end

return Mentions
