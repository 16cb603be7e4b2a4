#!lua flags=no-writes
-- @effect repeatable
-- @include feed/shard, feed/posts

-- Counts the ids under which this shard has anything, at a fraction of the cost of reading those posts.
--
-- ARGV  up to 1,000 ids
-- Reply: ok, the count
local stem, posts = Posts.key(Shard.open(KEYS), ''), {}
for at, id in ipairs(ARGV) do
  posts[at] = stem .. id
end
return { 'ok', tostring(redis.call('EXISTS', unpack(posts))) }
