#!lua flags=no-writes
-- @effect repeatable
-- @include feed/shard, feed/posts

-- Reads posts.
--
-- ARGV  for each: id, reservation or '' (lib/posts.lua)
-- Reply: ok, how many lie elsewhere, the id and reservation of each of those, then each post that lies here
local ctx = Shard.open(KEYS)
local reply, here = { 'ok', '0' }, {}
for i = 1, #ARGV, 2 do
  local id = ARGV[i]
  local post, absence = Posts.find(ctx, id, ARGV[i + 1])
  if post then
    here[#here + 1] = post
  elseif absence[1] == 'elsewhere' then
    table.insert(reply, id)
    table.insert(reply, absence[2])
  end
end
reply[2] = tostring(#reply / 2 - 1)
for _, post in ipairs(here) do
  Posts.append(ctx, reply, post)
end
return reply
