-- @include stream/keys

-- A stream's wake-up signal is a stream of one entry. A consumer that polls rarely has a blocking read on it, so
-- whatever makes work due sooner than such a consumer could know must send it. It exists only while one listens.
--
-- `stem` is that of the keys beside the stream. A job queue has a second signal, which it names by its key.
local Wakeup = {}

function Wakeup.key(stem)
  return Keys.of_stream(stem).wakeup
end

function Wakeup.send_on(key)
  redis.call('XADD', key, 'NOMKSTREAM', 'MAXLEN', 1, '*', 'rung', 1)
end

-- The id of the last signal. From now on, signals are kept.
function Wakeup.last_on(key)
  local last = redis.call('XREVRANGE', key, '+', '-', 'COUNT', 1)[1]
  return last and last[1] or redis.call('XADD', key, 'MAXLEN', 1, '*', 'rung', 1)
end

function Wakeup.send(stem)
  Wakeup.send_on(Wakeup.key(stem))
end

function Wakeup.last(stem)
  return Wakeup.last_on(Wakeup.key(stem))
end

return Wakeup
