-- @include feed/shard, feed/call

-- Starts a script that reads all the shards that one master serves. rounds.rs says why that is safe.
local Round = {}

local function add_question(question, more)
  for at = 2, question and #more or 0 do
    question[#question + 1] = more[at]
  end
  return question or more
end

-- Gives the context of the first shard, the options, and the reply to send if the script cannot go on. `ctx.shards`
-- has the context of each shard, with its `input` if the call has one for it.
function Round.open(keys, args)
  local ctx, options = Call.open(keys, args)
  local early = Call.begin(ctx)
  ctx.shards, ctx.call.checksMe = { ctx }, false
  if early and early[1] ~= 'who' then
    return ctx, options, early
  end
  for _, root in ipairs(options.roots or {}) do
    -- Naming the root, which never exists, fails the script while the shard's slot migrates. A shard in which nothing
    -- is found may not be here at all, on a service that hides several servers behind one address.
    if redis.call('EXISTS', root, root .. 'users', root .. 'stamp') == 0 then
      return ctx, options, { 'again' }
    end
    local shard = Shard.beside(ctx, root)
    ctx.shards[#ctx.shards + 1], shard.first_shard = shard, ctx
    if redis.call('EXISTS', root .. 'unswept', root .. 'leaving', root .. 'suspended') == 0 then
      shard.suspended = false
    else
      local question = Call.begin(shard)
      early = question and add_question(early, question) or early
    end
  end
  for at, input in ipairs(options.inputs or {}) do
    ctx.shards[at].input = input
  end
  return ctx, options, early
end

return Round
