#!lua flags=no-writes
-- @effect repeatable
-- @include feed/context, feed/reads/visibility

-- Answers another shard's questions about authors of this one (lib/privacy.lua).
--
-- ARGV  `<author>\t<reader or nothing>` for each
-- Reply: ok, then those in which the reader may read the author
local reply = { 'ok' }
for _, pair in ipairs(ARGV) do
  local author, reader = pair:match('(.*)\t(.*)')
  reply[#reply + 1] = user_exists(author) and Visibility.may_read(ctx, reader ~= '' and reader or nil, author) and pair or nil
end
return reply
