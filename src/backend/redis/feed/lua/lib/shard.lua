-- @include time

-- The *context* of a script in one shard, which every other library takes first. All such scripts declare two keys:
--
-- KEYS[1]  the shard's root, which starts the name of every other key and never exists itself
-- KEYS[2]  the shard's index of each author's newest post time
--
-- Because one declared key is always missing, a Cluster answers TRYAGAIN while the slot migrates,
-- rather than run a script on half of the shard.
local Shard = {}

-- `posts`, `users` and `viewers` hold what has been read, by id. `gone` is the set of deleted users of whom the shard may still
-- hold something, which `Call.begin` fills. The rest is set later, and named here so that the table need not grow.
function Shard.open(keys)
  return {
    root = keys[1],
    posts = {},
    users = {},
    viewers = {},
    gone = {},
    work = { spent = 0 },
    micros = nil,
    call = nil,
    me = nil,
    events = nil,
  }
end

-- A context for another shard of the same server, with the same call and the same budget of work.
function Shard.beside(ctx, root)
  local other = Shard.open({ root })
  other.work, other.micros, other.call, other.me = ctx.work, ctx.micros, ctx.call, ctx.me
  other.is_only_shard, other.is_trusted = ctx.is_only_shard, ctx.is_trusted
  return other
end

function Shard.key(ctx, kind, id)
  return ctx.root .. kind .. ':' .. id
end

local function micros(ctx)
  if not ctx.micros then
    local time = redis.call('TIME')
    ctx.micros = time[1] * 1000000 + time[2]
  end
  return ctx.micros
end

-- The server's time in milliseconds, which is the same throughout a script.
function Shard.now(ctx)
  return math.floor(micros(ctx) / 1000)
end

-- A *stamp* is the server's time in microseconds, or one more than the shard's last stamp if that is later. So no
-- two in a shard are the same, and those of different shards still sort by time.
function Shard.stamp(ctx)
  local key, stamp = ctx.root .. 'stamp', digits(micros(ctx))
  local last = tonumber(redis.call('GETSET', key, stamp))
  if last and last >= ctx.micros then
    stamp = digits(last + 1)
    redis.call('SET', key, stamp)
  end
  return stamp
end

return Shard
