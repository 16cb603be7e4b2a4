#!lua flags=no-writes
-- @effect repeatable
-- @include feed/context

-- Reads what keep-ranking.lua has kept.
--
-- ARGV  viewer or '', the order's digest
-- Reply: ok, the order | missing | no_user, id
local viewer, digest = unpack(ARGV)
if viewer ~= '' and not user_exists(viewer) then
  return { 'no_user', viewer }
end
local order = redis.call('GET', key('ranking', viewer .. '\t' .. digest))
return order and { 'ok', order } or { 'missing' }
