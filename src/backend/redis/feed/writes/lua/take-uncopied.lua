#!lua flags=allow-oom
-- @effect repeatable

-- Drops the changes that every other shard now has (lib/copies.lua), and gives the next ones.
--
-- ARGV   the stamp of the last that has been copied, or 0
-- Reply  ok, the stamp of the newest in the queue, that of the last of these, these as JSON | missing
local BATCH = 50
local uncopied = KEYS[1] .. 'uncopied'
redis.call('ZREMRANGEBYSCORE', uncopied, '-inf', ARGV[1])
local batch = redis.call('ZRANGE', uncopied, 0, BATCH - 1)
if not batch[1] then
  return { 'missing' }
end
local latest = redis.call('ZREVRANGE', uncopied, 0, 0)[1]
return { 'ok', cjson.decode(latest).stamp, cjson.decode(batch[#batch]).stamp, '[' .. table.concat(batch, ',') .. ']' }
