#!lua flags=allow-oom
-- @effect repeatable

-- Records the format of a new store, or how far a migration has come. No version goes down. This script has no shard.
--
-- KEYS[1] the format key (format.rs)
-- ARGV    the latest version; the version that a migration has reached, or 0; the number of shards if the store is new
-- Reply: version, migrated, shards
local format, latest, reached = KEYS[1], tonumber(ARGV[1]), tonumber(ARGV[2])
local stored = redis.call('HMGET', format, 'version', 'migrated')
if not stored[1] then
  redis.call('HSET', format, 'version', latest, 'shards', ARGV[3])
elseif reached > 0 then
  local version, migrated = tonumber(stored[1]), tonumber(stored[2] or stored[1])
  redis.call('HSET', format, 'version', math.max(version, latest), 'migrated', math.max(migrated, reached))
end
return redis.call('HMGET', format, 'version', 'migrated', 'shards')
