-- @include feed/shard, feed/viewer/call

-- Whether a user may read an author, which only the author's shard knows. A reply lies in the shard of its thread,
-- so a script may have to ask. Until it has the answer the reply counts as closed. A script that judges replies
-- therefore sends `privacy_question()`, if there is one, before it changes anything and in place of its result.
-- calls.rs gets the answers from check-privacy.lua, and runs it again.
local function is_private(user)
  return redis.call('HEXISTS', key('user', user), 'private') == 1
end

local function follows(user, author)
  return user and redis.call('ZSCORE', key('following', user), author)
end

-- For an author of this shard. `reader` is nil for a visitor.
local function may_read(reader, author)
  return author == reader or not is_private(author) or follows(reader, author)
end

local unanswered = { 'privacy' }

-- For an author of any shard.
local function may_read_reply(reader, author)
  if is_only_shard or author == reader or user_exists(author) then
    return may_read(reader, author)
  end
  local pair = author .. '\t' .. (reader or '')
  if readable[pair] == nil then
    unanswered[#unanswered + 1] = pair
  end
  return readable[pair]
end

local function privacy_question()
  return unanswered[2] and unanswered
end

-- Wraps a `take` (lib/merge.lua). Once there is a question the page will be thrown away, and the merge goes on only to
-- find more to ask. Any number of entries may turn out to be closed, so each run looks about twice as far as the last.
local function asking_ahead(take)
  local extra = 0
  for _ in pairs(readable) do
    extra = extra + 1
  end
  return function(reply, reader)
    local is_taken = take(reply, reader)
    if not privacy_question() then
      return is_taken
    end
    extra = extra - 1
    return extra < 0
  end
end
