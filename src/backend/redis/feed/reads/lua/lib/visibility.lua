-- @include feed/shard, feed/work, feed/call, feed/users, feed/posts, feed/relationships

-- What a user may see. These are the only rules of visibility: every read, write and notification goes through them.
--
-- All that they need is in a thread's own shard, but for whether a user may read the author of a reply, which only that
-- author's shard knows. Until a script has the answer the reply counts as closed. A script that judges replies
-- therefore sends `Visibility.question`, if there is one, before it changes anything and in place of its result.
-- calls.rs gets the answers from check-privacy.lua, and runs it again.
local Visibility = {}

local MAX_READ_AT_ONCE = 32

-- For an author of this shard. `reader` is nil for a visitor.
function Visibility.may_read(ctx, reader, author)
  local user = author ~= reader and Users.read(ctx, author)
  return not (user and user.is_private) or Relationships.follows(ctx, reader, author)
end

-- For an author of any shard.
local function may_read_reply(ctx, reader, author)
  if ctx.is_only_shard or author == reader or Users.exists(ctx, author) then
    return Visibility.may_read(ctx, reader, author)
  end
  local pair, readable = author .. '\t' .. (reader or ''), ctx.call.readable or {}
  if readable[pair] == nil then
    ctx.question = ctx.question or { 'privacy' }
    table.insert(ctx.question, pair)
  end
  return readable[pair]
end

function Visibility.question(ctx)
  return ctx.question
end

-- Wraps a merge's `take`. Once there is a question the page will be thrown away, and the merge goes on only to
-- find more to ask. Any number of entries may turn out to be closed, so each run looks about twice as far as the last.
function Visibility.asking_ahead(ctx, take)
  local extra = 0
  for _ in pairs(ctx.call.readable or {}) do
    extra = extra + 1
  end
  return function(reply, reader)
    local is_taken = take(reply, reader)
    if not ctx.question then
      return is_taken
    end
    extra = extra - 1
    return extra < 0
  end
end

local function remembered(judge)
  local verdicts = {}
  return function(subject)
    if verdicts[subject] == nil then
      verdicts[subject] = judge(subject) and true or false
    end
    return verdicts[subject]
  end
end

-- Gives the score of a member of one of a user's sets of relationships. Most are small, and are read in one call.
local function scores_in(ctx, side, user)
  local set, scores = user and Shard.key(ctx, side, user), {}
  local rows = user and redis.call('ZRANGE', set, '0', MAX_READ_AT_ONCE - 1, 'WITHSCORES') or {}
  for at = 1, #rows, 2 do
    scores[rows[at]] = rows[at + 1]
  end
  return function(other)
    return scores[other] or #rows == MAX_READ_AT_ONCE * 2 and redis.call('ZSCORE', set, other)
  end
end

local function new_visibility(ctx, viewer)
  local judge, visibility = not ctx.is_trusted and viewer, {}
  local blocks, is_blocked_by = scores_in(ctx, 'blocking', judge), scores_in(ctx, 'blockers', judge)
  local mute_end = scores_in(ctx, 'muting', judge)
  function visibility.hides(user)
    return ctx.gone[user] or blocks(user) or is_blocked_by(user)
  end
  function visibility.mutes(user)
    local ends = mute_end(user)
    return ends and tonumber(ends) > Shard.now(ctx)
  end
  visibility.reads = remembered(function(author)
    return ctx.is_trusted or Visibility.may_read(ctx, viewer, author)
  end)
  local reads_replies_of = remembered(function(author)
    return may_read_reply(ctx, viewer, author)
  end)
  -- A block between a reply's author and the parent's or the thread's hides it from all. One who is private is read
  -- by the parent's author too.
  local function allows(reply, parent, first)
    local function is_apart(other)
      return other ~= reply.author and other ~= viewer and Relationships.is_blocked(ctx, reply.author, other)
    end
    Work.spend(ctx, 6)
    return not is_apart(parent.author) and (first.author == parent.author or not is_apart(first.author))
      and (parent.author == viewer or reads_replies_of(reply.author))
  end
  local sees_parent = remembered(function(parent)
    return visibility.sees(parent)
  end)
  function visibility.sees(post)
    if not post or visibility.hides(post.author) then
      return false
    elseif not post.parent then
      return visibility.reads(post.author)
    end
    local first, parent = Posts.first_of(ctx, post), Posts.parent_of(ctx, post)
    -- Both are judged, so that one question covers the whole thread.
    local is_allowed = first and (ctx.is_trusted or allows(post, parent, first))
    return sees_parent(parent) and is_allowed
  end
  return visibility
end

-- `viewer` is nil for a visitor. Gives:
--
--   hides(user)    the user is deleted, or there is a block between the two
--   mutes(user)
--   reads(author)  the author's threads are open to the viewer, if the author is not hidden
--   sees(post)     it stands, and so does all above it, and the viewer may see each of those
function Visibility.of(ctx, viewer)
  local known = ctx.visibilities or {}
  ctx.visibilities, known[viewer or ''] = known, known[viewer or ''] or new_visibility(ctx, viewer)
  return known[viewer or '']
end

-- Whether `user` exists for `me`. Of two users with a block between them, only one who made it still finds the other.
function Visibility.finds(ctx, user)
  local me = ctx.me
  return Call.generation_of(ctx, user) and (ctx.is_trusted or not me or not Relationships.is_blocked(ctx, me, user)
    or redis.call('ZSCORE', Shard.key(ctx, 'blocking', me), user))
end

-- Begins a call about one post. Gives the reply to send, or nil and the post. For a post that `me` may not see that
-- reply is `missing`, and the post follows all the same, so that `me` can undo what they did.
function Visibility.find_post(ctx, named)
  local post, absence = Posts.find(ctx, ctx.call.post, ctx.call.reservation)
  local early = not post and absence[1] == 'elsewhere' and absence or Call.begin(ctx, named)
  if early then
    return early
  end
  local is_seen = Visibility.of(ctx, ctx.me).sees(post)
  if ctx.question then
    return ctx.question
  end
  return not is_seen and { 'missing' } or nil, post
end

return Visibility
