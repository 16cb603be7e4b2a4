#!lua flags=no-writes
-- @effect repeatable
-- @include feed/shard, feed/work, feed/users, feed/posts, feed/reactions, feed/spaces, feed/transfer/rows

-- Reads a stretch of what a user has done as a viewer in this shard.
--
-- ARGV  user; where the last stretch ended, or ''; 'relations', 'replies' or 'reactions'; '1' in the user's own shard
-- Reply: ok, where this one ends or '', then rows (lib/rows.lua)
local BATCH, LATEST_TIME = 200, 8.64e15
local ctx, user, from, section, is_own_shard = Shard.open(KEYS), ARGV[1], ARGV[2], ARGV[3], ARGV[4] == '1'
local reply = { 'ok', '' }

local function add(type, subject, kind, time)
  Rows.append_act(reply, type, subject, kind, time)
end

-- Each list is a sorted set, and what makes a row of a member and its score.
local lists = {}
local function add_list(set, write)
  lists[#lists + 1] = { set = set, write = write }
end

-- The user's replies come by time. One above `reply` that does not come before it is given here too, and so twice.
local function add_replies_down_to(post, own_reply)
  if post.parent then
    add_replies_down_to(Posts.parent_of(ctx, post), own_reply)
    local lead = tonumber(own_reply.time) - tonumber(post.time)
    if post.author == user and (lead < 0 or lead == 0 and post.id >= own_reply.id) then
      Rows.append_post(ctx, reply, post)
    end
  end
end

if section == 'replies' then
  add_list(Shard.key(ctx, 'replies-by', user), function(id)
    local post = Posts.read(ctx, id)
    if Posts.stands(ctx, post) then
      add_replies_down_to(post, post)
    end
  end)
elseif section == 'reactions' then
  add_list(Reactions.by_user_key(ctx, user), function(name)
    local generation, kind = name:match('(.-)\t(.*)')
    local post = Posts.with_generation(ctx, generation)
    if Posts.stands(ctx, post) then
      add(kind == '' and 'repost' or 'reaction', post.id, kind, Reactions.time_of(ctx, post, kind, user))
    end
  end)
else
  add_list(Shard.key(ctx, 'requested', user), function(other, time)
    add('request', other, '', time)
  end)
end

-- Every shard has a copy of most of these.
local account = section == 'relations' and is_own_shard and Users.read(ctx, user)
if account then
  if from == '' and account.is_private then
    add('private', '', '')
  end
  if from == '' and Users.is_suspended(ctx, user) then
    add('suspended', '', '')
  end
  add_list(Shard.key(ctx, 'memberships', user), function(key)
    local space, joined_at = Spaces.of_key(ctx, key), Spaces.is_member(ctx, key, user)
    if space and joined_at then
      add('member', space.id, Spaces.is_admin(ctx, key, user) and 'admin' or 'member', joined_at)
    end
  end)
  add_list(Shard.key(ctx, 'blocking', user), function(other)
    add('block', other, '')
  end)
  add_list(Shard.key(ctx, 'muting', user), function(other, ends)
    if tonumber(ends) > Shard.now(ctx) then
      add('mute', other, '', tonumber(ends) < LATEST_TIME and ends)
    end
  end)
  add_list(Shard.key(ctx, 'topics', user), function(entry)
    add('topic', entry:match('\t(.*)'), '')
  end)
  add_list(Shard.key(ctx, 'silenced', user), function(type)
    add('notificationsOff', '', type)
  end)
  add_list(Shard.key(ctx, 'notified', user), function(entry, time)
    add('notificationKey', entry:match('\t(.*)'), entry:match('[^\t]*'), time)
  end)
end

-- The rank past a member that has or had this score. If it has gone, the stretch repeats the others of that score,
-- unless all have the score 0 and so sort by bytes.
local function rank_after(set, score, member)
  if redis.call('ZSCORE', set, member) == score then
    return redis.call('ZRANK', set, member) + 1
  elseif redis.call('ZCOUNT', set, 0, 0) == redis.call('ZCARD', set) then
    return redis.call('ZLEXCOUNT', set, '-', '[' .. member)
  end
  return redis.call('ZCOUNT', set, '-inf', '(' .. score)
end

local first, score, member = from:match('(%d+) (%S+) (.*)')
first = tonumber(first)
for number = first or 1, #lists do
  local list = lists[number]
  local rank = number == first and rank_after(list.set, score, member) or 0
  local rows = redis.call('ZRANGE', list.set, rank, rank + BATCH - 1, 'WITHSCORES')
  for at = 1, #rows, 2 do
    list.write(rows[at], rows[at + 1])
    Work.spend(ctx, 20)
    if at == BATCH * 2 - 1 or Work.is_spent(ctx) then
      reply[2] = number .. ' ' .. rows[at + 1] .. ' ' .. rows[at]
      return reply
    end
  end
end
return reply
