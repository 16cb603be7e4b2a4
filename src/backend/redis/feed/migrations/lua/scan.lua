#!lua flags=allow-oom
-- @effect repeatable
-- @include feed/migrations/step

-- Notes that a batch of the shard's keys has been visited, and gives the next.
--
-- A SCAN cursor depends on the seed of the server's hash function, which is new after a restart and differs on a
-- replica. There it would skip keys. INFO would tell, but is often denied. So a *place* is a cursor and a fingerprint
-- of the seed: the order in which the server lists a set that never changes. When that differs, the scan starts over.
--
-- ARGV  the places before and after the batch that has been visited, or '' twice; the kinds of key, with spaces between
-- Reply: ok, the places before and after the next batch, then its keys' names | unchanged, once all are visited
local KEYS_PER_STEP = 1000
-- Too many and too long for the compact encoding, which keeps members in the order they came.
local PROBES, PROBE_PADDING = 200, string.rep('.', 64)
local from, to, kinds = unpack(ARGV)
local ctx = Step.open(KEYS, ARGV)
if not ctx then
  return { 'unchanged' }
end

local progress, probes = ctx.root .. 'migration', ctx.root .. 'migration-probes'
if redis.call('EXISTS', probes) == 0 then
  for number = 1, PROBES do
    redis.call('SADD', probes, number .. PROBE_PADDING)
  end
end
local seed = redis.sha1hex(table.concat(redis.call('SMEMBERS', probes)))

local place = redis.call('HGET', progress, 'place') or ''
place = place == from and to or place
local cursor = place:match('^(%w+) ' .. seed .. '$') or '0'
if cursor == 'end' then
  redis.call('DEL', progress, probes)
  redis.call('HSET', progress, 'done', ctx.version)
  return { 'unchanged' }
end
place = cursor .. ' ' .. seed
redis.call('HSET', progress, 'place', place)

local is_wanted = {}
for kind in kinds:gmatch('%S+') do
  is_wanted[kind] = true
end
local pattern = ctx.root:gsub('[%*%?%[%]\\]', '\\%0') .. '*'
local scan = redis.call('SCAN', cursor, 'MATCH', pattern, 'COUNT', KEYS_PER_STEP)
local reply = { 'ok', place, (scan[1] == '0' and 'end' or scan[1]) .. ' ' .. seed }
for _, found in ipairs(scan[2]) do
  local name = found:sub(#ctx.root + 1)
  reply[#reply + 1] = is_wanted[name:match('[^:]*')] and name or nil
end
return reply
