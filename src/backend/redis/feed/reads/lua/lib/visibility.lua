-- @include feed/shard, feed/work, feed/call, feed/users, feed/posts, feed/relationships, feed/spaces
-- @include feed/reads/privacy

-- Who may see what. These are the only rules of visibility: every read, write and notification goes through them.
-- They take `v`, which is what `Visibility.of` has read so far about one viewer in one shard.
local Visibility = {}

Visibility.question = Privacy.question

local MAX_READ_AT_ONCE = 32

-- The viewer's `blocking`, `blockers` or `muting`, as a table of scores by user. Every shard has the same, and most are
-- small, so a script reads each once. Only a large one is asked about each user.
local function scores_in(v, kind)
  if not v.sets[kind] then
    local key, scores = v.viewer and not v.ctx.is_trusted and Shard.key(v.ctx, kind, v.viewer), {}
    local rows = key and redis.call('ZRANGE', key, '0', MAX_READ_AT_ONCE - 1, 'WITHSCORES') or {}
    for at = 1, #rows, 2 do
      scores[rows[at]] = rows[at + 1]
    end
    v.sets[kind] = #rows < MAX_READ_AT_ONCE * 2 and scores or setmetatable(scores, {
      __index = function(_, user)
        scores[user] = redis.call('ZSCORE', key, user)
        return scores[user]
      end,
    })
  end
  return v.sets[kind]
end

-- For an author of this shard.
function Visibility.follows(v, author)
  if v.followees[author] == nil then
    v.followees[author] = Relationships.follows(v.ctx, v.viewer, author) or false
  end
  return v.followees[author]
end

local function is_member(v, space)
  if v.memberships[space] == nil then
    v.memberships[space] = v.viewer and Spaces.is_member(v.ctx, space, v.viewer) or false
  end
  return v.memberships[space]
end

-- Whether a user may hide a post, and bring back one that a viewer has hidden.
function Visibility.may_moderate(ctx, user, post)
  local first = Posts.first_of(ctx, post)
  return user and first and (post.parent and (first.author == user or Posts.parent_of(ctx, post).author == user)
    or first.space and Spaces.is_admin(ctx, first.space, user))
end

-- Nobody has a say over their own reply, or they could undo a moderator's work. Only the highest moderator has.
function Visibility.may_unhide(ctx, user, post)
  if post.hidden == 'store' or not Visibility.may_moderate(ctx, user, post) then
    return false
  end
  local first = Posts.first_of(ctx, post)
  if first.space then
    return post.author ~= user or Spaces.is_admin(ctx, first.space, user)
  end
  return post.author ~= user or first.author == user
end

-- The rules that keep a post from a viewer who is not its author. `first` is the first post of the thread, and a first
-- post has no `parent`.
local function is_withheld(v, post, first, parent)
  local author, space = post.author, first.space
  -- A hidden post is left only to those who may bring it back.
  return post.hidden and not Visibility.may_unhide(v.ctx, v.viewer, post)
    -- All that is in a private space is for its members.
    or space and Spaces.of_key(v.ctx, space).is_private and not is_member(v, space)
    -- A post for followers is for those who follow now.
    or post.audience == 'followers' and not Visibility.follows(v, author)
    -- A private user is read by their followers, by whomever they answer, and by the members of a space where they write.
    or not (v.followees[author] or parent and parent.author == v.viewer or space and is_member(v, space)
      or Privacy.may_read(v.ctx, v.viewer, author))
end

-- A block between a reply's author and the parent's or the thread's hides the reply from everybody.
local function is_across_block(v, reply, first, parent)
  local function is_apart_from(other)
    return other ~= reply.author and Relationships.is_blocked(v.ctx, reply.author, other)
  end
  Work.spend(v.ctx, 8)
  return is_apart_from(parent.author) or first.author ~= parent.author and is_apart_from(first.author)
end

local function allows(v, post, first, parent)
  if v.hides(post.author) or first.space and not Spaces.of_key(v.ctx, first.space) then
    return false
  elseif v.ctx.is_trusted then
    return true
  elseif parent and is_across_block(v, post, first, parent) then
    return false
  end
  return post.author == v.viewer or not is_withheld(v, post, first, parent)
end

-- A reply is seen only by those who see its parent, and so never more widely than its first post.
local function sees_reply(v, reply)
  local first = Posts.first_of(v.ctx, reply)
  if not first then
    return false
  end
  local parent = Posts.parent_of(v.ctx, reply)
  if v.parents[parent] == nil then
    v.parents[parent] = v.sees(parent)
  end
  -- Both are judged, so that one question covers the whole thread.
  return allows(v, reply, first, parent) and v.parents[parent]
end

-- `viewer` is nil for a visitor. It reads nothing until it is asked one of these:
--
--   hides(user)  the user is deleted or suspended, or there is a block between the two
--   mutes(user)
--   sees(post)   the post and all above it exist, and no rule keeps one of them from the viewer
function Visibility.of(ctx, viewer)
  local v = ctx.viewers[viewer or '']
  if v then
    return v
  end
  local twin = ctx.first_shard and Visibility.of(ctx.first_shard, viewer)
  v = { ctx = ctx, viewer = viewer, sets = twin and twin.sets or {}, followees = {}, memberships = {}, parents = {} }
  local gone, blocking, blockers, muting = ctx.gone, nil, nil, nil
  function v.hides(user)
    if gone[user] or ctx.suspended ~= false and not ctx.is_trusted and Users.is_suspended(ctx, user) then
      return true
    elseif user ~= viewer and not blocking then
      blocking, blockers = scores_in(v, 'blocking'), scores_in(v, 'blockers')
    end
    return user ~= viewer and (blocking[user] or blockers[user])
  end
  function v.mutes(user)
    muting = muting or user ~= viewer and scores_in(v, 'muting')
    return user ~= viewer and muting[user] and muting[user] + 0 > Shard.now(ctx)
  end
  function v.sees(post)
    if post and post.parent then
      return sees_reply(v, post)
    end
    return post and allows(v, post, post)
  end
  ctx.viewers[viewer or ''] = v
  return v
end

-- Whether a user exists for `me`. Of two users with a block between them, only one who made it still finds the other.
function Visibility.finds(ctx, user)
  local v = Visibility.of(ctx, ctx.me)
  return Call.generation_of(ctx, user)
    and (not v.hides(user) or scores_in(v, 'blocking')[user] and not Users.is_suspended(ctx, user))
end

-- Whether everybody may see a first post.
function Visibility.is_open(ctx, post)
  return Visibility.of(ctx, nil).sees(post)
end

-- Starts a script about the post that its call names. Gives the reply to send, or nil and the post. For a post that
-- `me` may not see that reply is `missing`, and the post follows all the same, so that `me` can undo what they did.
function Visibility.find_post(ctx, named)
  local post, absence = Posts.find(ctx, ctx.call.post, ctx.call.reservation)
  if not post and absence[1] == 'elsewhere' then
    return absence
  end
  local early = Call.begin(ctx, named)
  if early then
    return early
  end
  local is_seen = Visibility.of(ctx, ctx.me).sees(post)
  if Privacy.question(ctx) then
    return Privacy.question(ctx)
  end
  return not is_seen and { 'missing' } or nil, post
end

-- The space with this id, if `me` may see it.
function Visibility.find_space(ctx, id)
  local space = Spaces.read(ctx, id)
  return space and (not space.is_private or is_member(Visibility.of(ctx, ctx.me), space.key)) and space
end

return Visibility
