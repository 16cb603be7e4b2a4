-- @include feed/work, feed/users, feed/posts, feed/counts, feed/reactions, feed/reads/visibility

-- Writes what a viewer gets into a reply, as views.rs reads it.
local Views = {}

local NONE = {}

-- One who lives in another shard has only an id here, and is fetched from there.
function Views.append_person(ctx, reply, user)
  if not Users.append(ctx, reply, user) then
    local n = #reply
    reply[n + 1], reply[n + 2], reply[n + 3], reply[n + 4] = user, '', '', ''
  end
  Work.spend(ctx, 5 + #reply[#reply] / 256)
  return reply
end

function Views.append_people(ctx, reply, users)
  reply[#reply + 1] = tostring(#users)
  for at = 1, #users do
    Views.append_person(ctx, reply, users[at])
  end
end

-- A space's key has a tab, and the other audiences have none.
local function audience_of(ctx, first)
  local author = Users.read(ctx, first.author)
  return first.space or (first.audience or author and author.is_private) and 'followers' or 'public'
end

-- `reposters` are those through whom the post is on a page.
function Views.append(ctx, reply, post, reposters)
  local visibility, counts = Visibility.of(ctx, ctx.me), Counts.of(ctx, post)
  Posts.append(ctx, reply, post, visibility.hides)
  Views.append_person(ctx, reply, post.author)
  local n, has_reactions = #reply, counts.reactions ~= '{}' or counts.reposts ~= '0'
  reply[n + 1], reply[n + 2] = Posts.expires_at(ctx, post) or '', audience_of(ctx, Posts.first_of(ctx, post))
  reply[n + 3], reply[n + 4], reply[n + 5], reply[n + 6] = counts.reactions, counts.replies, counts.reposts, counts.thread
  reply[n + 7] = ctx.me and has_reactions and Reactions.held(ctx, post, ctx.me) or NONE
  reply[n + 8], reply[n + 9] = post.hidden and '1' or '0', visibility.mutes(post.author) and '1' or '0'
  reply[n + 10] = reposters and reposters[1] and Reactions.time_of(ctx, post, '', reposters[1]) or ''
  if reply[n + 10] ~= '' then
    Views.append_people(ctx, reply, reposters)
  end
  Work.spend(ctx, 10)
  return reply
end

return Views
