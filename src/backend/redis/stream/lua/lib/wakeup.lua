-- @include stream/keys

-- A stream's wake-up signal is a stream of one entry. A consumer that polls rarely has a blocking read on it, so
-- whatever makes work due sooner than such a consumer could know must send it. It exists only while one listens.
--
-- Each function takes the stem of the keys beside the stream.
local Wakeup = {}

function Wakeup.key(stem)
  return Keys.of_stream(stem).wakeup
end

function Wakeup.send(stem)
  redis.call('XADD', Wakeup.key(stem), 'NOMKSTREAM', 'MAXLEN', 1, '*', 'rung', 1)
end

-- The id of the last signal. From now on, signals are kept.
function Wakeup.last(stem)
  local last = redis.call('XREVRANGE', Wakeup.key(stem), '+', '-', 'COUNT', 1)[1]
  return last and last[1] or redis.call('XADD', Wakeup.key(stem), 'MAXLEN', 1, '*', 'rung', 1)
end

return Wakeup
