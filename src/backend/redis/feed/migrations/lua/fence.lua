#!lua flags=allow-oom
-- @effect repeatable
-- @include feed/context, feed/migrations/step

-- Stops the processes that opened the store before its migration, since they never read its format again. They would
-- create users that `users` lacks, and store topics and reactions under keys that nobody reads. Each such write first
-- reads the set `deleting`. So that set gets another name, and a string in its place fails them with WRONGTYPE.
--
-- Reply: ok | unchanged
local fence = root .. 'deleting'
if is_done then
  return { 'unchanged' }
elseif redis.call('TYPE', fence).ok == 'set' then
  redis.call('RENAME', fence, deleting)
end
redis.call('SET', fence, 'This feed store has been migrated. Upgrade feedwire.')
return { 'ok' }
