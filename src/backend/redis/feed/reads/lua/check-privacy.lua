#!lua flags=no-writes
-- @effect repeatable
-- @include feed/shard, feed/users, feed/reads/privacy

-- Answers another shard's questions about authors of this one (lib/privacy.lua).
--
-- ARGV  `<author>\t<reader or nothing>` for each
-- Reply: ok, then those in which the reader may read the author
local ctx, reply = Shard.open(KEYS), { 'ok' }
for _, pair in ipairs(ARGV) do
  local author, reader = pair:match('(.*)\t(.*)')
  local may_read = Users.exists(ctx, author) and Privacy.may_read(ctx, reader ~= '' and reader or nil, author)
  reply[#reply + 1] = may_read and pair or nil
end
return reply
