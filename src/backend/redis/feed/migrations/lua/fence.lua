#!lua flags=allow-oom
-- @effect repeatable
-- @include feed/migrations/step

-- Stops the processes that opened the store before its migration, since they never read its format again. When they
-- create or delete a user, or act as a viewer, they first read the set `deleting`. So that set gets another name, and a
-- string in its place fails them with WRONGTYPE. Their other writes need a user, and find none after move-users.lua.
--
-- Reply  ok | unchanged
local ctx = Step.open(KEYS, ARGV)
if not ctx then
  return { 'unchanged' }
end
local fence = ctx.root .. 'deleting'
if redis.call('TYPE', fence).ok == 'set' then
  redis.call('RENAME', fence, ctx.root .. 'unswept')
end
redis.call('SET', fence, 'This feed store has been migrated. Upgrade feedwire.')
return { 'ok' }
