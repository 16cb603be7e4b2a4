#!lua flags=no-writes,allow-cross-slot-keys
-- @effect repeatable
-- @include feed/posts, feed/reads/round, feed/reads/views, feed/reads/visibility

-- Reads posts by id, as `me` sees them.
--
-- A shard's input has the id of each, and its reservation or '' (`Posts.find`)
-- Reply: ok, a list of the id and reservation of each that lies elsewhere, then the views
local ctx, _, early = Round.open(KEYS, ARGV)
if early then
  return early
end
local elsewhere = {}
local reply = { 'ok', elsewhere }
for _, shard in ipairs(ctx.shards) do
  for _, wanted in ipairs(shard.input) do
    local post, absence = Posts.find(shard, wanted[1], wanted[2])
    if not post and absence[1] == 'elsewhere' then
      elsewhere[#elsewhere + 1], elsewhere[#elsewhere + 2] = wanted[1], absence[2]
    elseif Visibility.of(shard, ctx.me).sees(post) then
      Views.append(shard, reply, post)
    end
  end
end
return Visibility.question(ctx) or reply
