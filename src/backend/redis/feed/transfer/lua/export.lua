#!lua flags=no-writes
-- @effect repeatable
-- @include time, feed/context, feed/users, feed/posts, feed/reactions

-- Reads a stretch of what viewers have made in this shard, for an export.
--
-- ARGV  'relations', 'replies' or 'marks'; user, or '' for everybody's replies; '1' in the user's own shard;
--       where the last stretch ended, or ''
-- Reply: ok, where this one ends or '', then rows: 'post' and a post (lib/posts.lua), or a type, the post, user or
--        topic that it concerns, a reaction's kind or '', and a time or ''
local BATCH = 200
local section, user, is_home, from = ARGV[1], ARGV[2], ARGV[3] == '1', ARGV[4]
local reply = { 'ok', '' }

local function add_row(type, subject, kind, time)
  local n = #reply
  reply[n + 1], reply[n + 2], reply[n + 3], reply[n + 4] = type, subject, kind or '', time and digits(time) or ''
end

local function standing_post(generation)
  local post = Posts.with_generation(ctx, generation)
  return Posts.stands(ctx, post) and post
end

-- Each list is a sorted set, and what makes a row of a member and its score.
local lists = {}
local function add_list(set, write)
  lists[#lists + 1] = { set = set, write = write }
end

if section == 'replies' then
  -- Generations sort each reply after its parent.
  add_list(root .. 'generations', function(id)
    local post = Posts.read(ctx, id)
    if post and post.parent and (user == '' or post.author == user) and Posts.stands(ctx, post) then
      reply[#reply + 1] = 'post'
      Posts.append(ctx, reply, post)
      spend(#post.record / 32)
    end
  end)
elseif section == 'marks' then
  add_list(Reactions.by_user_key(ctx, user), function(name)
    local generation, kind = name:match('(.-)\t(.*)')
    local post = standing_post(generation)
    if post then
      add_row(kind == '' and 'repost' or 'reaction', post.id, kind, Reactions.time_of(ctx, post, kind, user))
    end
  end)
else
  add_list(key('requested', user), function(other, time)
    add_row('request', other, nil, time)
  end)
  if is_home then
    if from == '' and Users.exists(ctx, user) and Users.read(ctx, user).is_private then
      add_row('private', '')
    end
    add_list(key('blocking', user), function(other)
      add_row('block', other)
    end)
    add_list(key('muting', user), function(other, ends)
      if tonumber(ends) > server_time() then
        add_row('mute', other, nil, tonumber(ends) < 8.64e15 and ends)
      end
    end)
    add_list(key('topics', user), function(entry)
      add_row('topic', entry:match('\t(.*)'))
    end)
  end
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
    spend(20)
    if at == BATCH * 2 - 1 or is_spent() then
      reply[2] = number .. ' ' .. rows[at + 1] .. ' ' .. rows[at]
      return reply
    end
  end
end
return reply
