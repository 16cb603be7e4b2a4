-- @include feed/context

-- For a migration's scripts, whose last ARGV is its version. The shard's hash `migration` has as `done` the last
-- version that the shard has reached. Once `is_done`, a script must change nothing, and reply `unchanged`: the store
-- may be in use again, or in a later format.
local progress = root .. 'migration'
local version = table.remove(ARGV)
local is_done = (tonumber(redis.call('HGET', progress, 'done')) or 0) >= tonumber(version)
