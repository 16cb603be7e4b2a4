-- A viewer's home as a list (lib/lists.lua).
local Home = {}

-- `circle` is nil with one shard.
function Home.of(_, viewer, circle)
  return {
    viewer = viewer, author = viewer, circle = circle,
    hasFollowees = true, hasSubscriptions = true, hasReposts = true, appliesMutes = true,
  }
end

return Home
