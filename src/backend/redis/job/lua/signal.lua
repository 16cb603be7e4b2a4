#!lua flags=allow-oom
-- @effect repeatable
-- @include stream/wakeup

-- Ends the long wait of each idle worker. The key may have been deleted under those who wait on it.
Wakeup.last(KEYS[2])
Wakeup.send(KEYS[2])
