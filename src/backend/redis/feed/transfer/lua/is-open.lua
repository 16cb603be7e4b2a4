#!lua flags=no-writes
-- @effect repeatable
-- @include feed/context

-- Says whether the store has viewers (open.lua).
--
-- Reply: ok | missing
return { redis.call('EXISTS', root .. 'stamp') == 1 and 'ok' or 'missing' }
