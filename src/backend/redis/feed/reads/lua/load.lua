#!lua flags=no-writes
-- @effect repeatable
-- @include feed/context, feed/tabs, feed/call, feed/posts, feed/reads/views, feed/reads/visibility

-- Makes views of the leads that timeline.lua gave, but for those that can no longer be seen.
--
-- ARGV  the call (lib/call.lua), '1' if mutes apply, then the leads
-- Reply: ok, how many leads are left for another call, then the view of each of the others
local early = Call.begin(Call.read(ctx, ARGV[1]))
if early then
  return early
end
local visibility, reply = Visibility.of(ctx, ctx.me), { 'ok', '0' }
local function is_shown(user)
  return not visibility.hides(user) and not (ARGV[2] == '1' and visibility.mutes(user))
end

for at = 3, #ARGV do
  if is_spent() then
    reply[2] = tostring(#ARGV - at + 1)
    break
  end
  local lead, reposters = Tabs.split(ARGV[at]), {}
  for n = 4, #lead do
    reposters[#reposters + 1] = is_shown(lead[n]) and lead[n] or nil
  end
  local post = Posts.read(ctx, lead[1])
  if post and post.author == lead[2] and post.time == lead[3] and visibility.sees(post) and is_shown(post.author) then
    Views.append(ctx, reply, post, reposters)
  end
end
return reply
