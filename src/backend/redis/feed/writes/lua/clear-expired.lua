#!lua flags=allow-oom
-- @effect repeatable
-- @include time, feed/context, feed/cleanup, feed/writes/clearing

-- Clears a batch of the posts that have expired in this shard.
--
-- Reply: ok, or again if more may be due; then '1' if the shard has tasks (lib/tasks.lua)
local BATCH = 250
local due = redis.call('ZRANGEBYSCORE', expiring, '-inf', '(' .. digits(server_time()), 'LIMIT', 0, BATCH)
local function clear(entry)
  local id, author, generation = entry:match('(.*)\t(.*)\t(.*)')
  local post = redis.call('HMGET', key('post', id), 'authorId', 'life')
  if post[1] == author and (post[2] or '') == generation then
    -- A script sees keys as they were when it began, and the clock as it is now.
    redis.call('ZREM', expiring, entry)
    track_expiry(id)
  else
    clear_post(id, author, generation)
  end
end

for _, entry in ipairs(due) do
  if entry ~= Cleanup.ENTRY then
    clear(entry)
  end
end
return { #due == BATCH and 'again' or 'ok', redis.call('ZSCORE', expiring, Cleanup.ENTRY) and '1' or '0' }
