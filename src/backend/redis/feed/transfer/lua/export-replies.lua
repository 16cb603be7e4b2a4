#!lua flags=no-writes
-- @effect repeatable
-- @include feed/shard, feed/posts, feed/transfer/rows

-- Reads a stretch of all the replies in this shard, each after its parent.
--
-- ARGV  '', where the last stretch ended or ''
-- Reply: ok, where this one ends or '', then rows (lib/rows.lua)
local BATCH = 200
local ctx = Shard.open(KEYS)
local posts, last = Posts.after_generation(ctx, ARGV[2] ~= '' and ARGV[2] or '0', BATCH)
local reply = { 'ok', last or '' }
for _, post in ipairs(posts) do
  if post.parent and Posts.stands(ctx, post) then
    Rows.append_post(ctx, reply, post)
  end
end
return reply
