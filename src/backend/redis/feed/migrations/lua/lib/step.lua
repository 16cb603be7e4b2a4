-- @include feed/shard, feed/work

-- For a migration's scripts, whose last ARGV is its version. The shard's hash `migration` has as `done` the last
-- version that the shard has reached.
local Step = {}

-- Gives the script's context, with the `version`, which it takes off `args`. Gives nil once the shard has reached that.
-- The script must then change nothing, and reply `unchanged`: the store may be in use again, or in a later format.
function Step.open(keys, args)
  local ctx = Shard.open(keys)
  ctx.version = table.remove(args)
  return (tonumber(redis.call('HGET', ctx.root .. 'migration', 'done')) or 0) < tonumber(ctx.version) and ctx or nil
end

-- Runs a script whose ARGV are a cursor and the names of keys. `visitors` has a function for each kind of key, which
-- takes the rest of the name and the cursor, at first '0'. It gives another cursor if it has not finished.
--
-- Reply: ok | again, the ARGV to go on with
function Step.visit(ctx, args, visitors)
  local cursor, at = args[1], 2
  while args[at] do
    if Work.is_spent(ctx) then
      return { 'again', cursor, unpack(args, at) }
    end
    local kind, name = args[at]:match('([^:]*):?(.*)')
    cursor = visitors[kind](name, cursor) or '0'
    at = cursor == '0' and at + 1 or at
    Work.spend(ctx, 8)
  end
  return { 'ok' }
end

return Step
