-- @include feed/users, feed/relationships

-- Whether a user may read an author, which only the author's shard knows. A reply lies in the shard of its thread, so
-- a script may have to ask, and until it has the answer the reply counts as closed. A script that judges replies
-- therefore sends `Privacy.question`, if there is one, before it changes anything and in place of its result.
-- calls.rs gets the answers from check-privacy.lua, and runs it again.
local Privacy = {}

local NO_ANSWERS = {}

-- `reader` is nil for a visitor.
function Privacy.may_read(ctx, reader, author)
  local user = author ~= reader and Users.read(ctx, author)
  if user or author == reader or ctx.is_only_shard then
    return not (user and user.is_private) or Relationships.follows(ctx, reader, author)
  end
  local call, pair = ctx.call, author .. '\t' .. (reader or '')
  local answer = (call.readable or NO_ANSWERS)[pair]
  if answer == nil then
    call.question = call.question or { 'privacy' }
    table.insert(call.question, pair)
  end
  return answer
end

function Privacy.question(ctx)
  return ctx.call and ctx.call.question
end

function Privacy.count_answers(ctx)
  local count = 0
  for _ in pairs(ctx.call.readable or NO_ANSWERS) do
    count = count + 1
  end
  return count
end

return Privacy
