-- @include time, feed/shard, feed/work

-- A write commits at once, and leaves whatever may be large or lie in another shard as a *cleanup task*, for which no
-- read waits. The writer then runs writes/lua/clean-up.lua. In case it dies first, an entry among the shard's expiries
-- calls the clearer of any open store.
local Cleanup = {}

-- No post has this id.
Cleanup.ENTRY = '\tcleanup'
local PATIENCE_MS = 1000

function Cleanup.call_clearer(ctx)
  if not ctx.has_cleanup then
    redis.call('ZADD', ctx.root .. 'expiries', 'NX', digits(Shard.now(ctx) + PATIENCE_MS), Cleanup.ENTRY)
    ctx.has_cleanup = true
  end
end

-- Takes the name of a task, and its arguments.
function Cleanup.add(ctx, ...)
  redis.call('RPUSH', ctx.root .. 'cleanup', table.concat({ ... }, '\t'))
  Cleanup.call_clearer(ctx)
end

-- Takes members off a sorted set until it is empty, which it then says, or the script's work is spent.
function Cleanup.drain(ctx, set, each)
  while not Work.is_spent(ctx) do
    local member = redis.call('ZPOPMIN', set)[1]
    if not member then
      return true
    end
    each(member)
  end
  return false
end

return Cleanup
