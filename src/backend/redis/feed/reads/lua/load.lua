#!lua flags=no-writes,allow-cross-slot-keys
-- @effect repeatable
-- @include feed/tabs, feed/users, feed/posts, feed/reads/round, feed/reads/views, feed/reads/visibility

-- Reads users, and makes views of the leads that timeline.lua gave, but for those that can no longer be seen.
--
-- Options  `appliesMutes`. A shard's input has ids of users, and leads, each after its post's id and a tab
-- Reply: ok, the list of users, then the views
local ctx, options, early = Round.open(KEYS, ARGV)
if early then
  return early
end
local users = {}
local reply = { 'ok', users }
for _, shard in ipairs(ctx.shards) do
  local visibility = Visibility.of(shard, ctx.me)
  local function is_shown(user)
    return not visibility.hides(user) and not (options.appliesMutes and visibility.mutes(user))
  end
  for _, text in ipairs(shard.input) do
    local lead, reposters = Tabs.split(text), {}
    for at = 4, #lead do
      reposters[#reposters + 1] = is_shown(lead[at]) and lead[at] or nil
    end
    local post = lead[2] and Posts.read(shard, lead[1])
    local is_same = post and not post.parent and post.author == lead[2] and post.time == lead[3]
    if not lead[2] then
      Users.append(shard, users, text)
    elseif is_same and visibility.sees(post) and is_shown(post.author) then
      Views.append(shard, reply, post, reposters)
    end
  end
end
return reply
