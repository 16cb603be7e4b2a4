#!lua flags=allow-oom
-- @effect once
-- @include feed/shard, feed/viewer/announce, feed/viewer/call, feed/viewer/privacy

-- Makes `me` private or public, in `me`'s shard.
--
-- ARGV  the call (lib/call.lua), '1' for private
-- Reply: ok | unchanged
local wanted = ARGV[2] == '1'
local early = begin(ARGV[1])
if early or is_private(me) == wanted then
  return early or { 'unchanged' }
end
announce('privacy.changed', 'userId', me, 'isPrivate', wanted)
if wanted then
  redis.call('HSET', key('user', me), 'private', '1')
else
  redis.call('HDEL', key('user', me), 'private')
end
return { 'ok' }
