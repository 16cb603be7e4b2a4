#!lua flags=no-writes
-- @effect repeatable
-- @include feed/shard, feed/work, feed/posts, feed/inbox/groups

-- Reads a stretch of this shard's part of a user's inbox (inbox/lua/lib/groups.lua), by the groups' names.
--
-- ARGV  user; '' or where the last stretch ended: a group's name, a tab, and its last actor's stamp if it has more
-- Reply: ok, where this one ends or '', then for each row 'notification' and what `read_group` reads
local ACTORS_PER_ROW = 200
local ctx, user, reply = Shard.open(KEYS), ARGV[1], { 'ok', '' }
local last_name, last_stamp = ARGV[2]:match('(.*)\t(.*)')

local function field(kind, name)
  return redis.call('HGET', Shard.key(ctx, kind, user), name)
end

local function stamp_in(list, name)
  return redis.call('ZSCORE', Shard.key(ctx, list, user), name)
end

-- Gives the stamp of the row's last actor, if there may be more.
local function add_row(name, below)
  local type, subject = name:match('(.-):(.*)')
  local time, tab, only_actor = field('noticed', name):match('([^\t]*)(\t?)(.*)')
  local stamp, data, post_id = stamp_in('inbox', name) or stamp_in('emptied', name), '', ''
  local group = (type == 'app' or type == 'follow') and subject or ''
  Work.spend(ctx, 30)
  if type == 'app' then
    type, data = field('payloads', name):match('(.-)\t(.*)')
    post_id = (field('linked', name) or ''):match('[^\t]*')
  elseif Groups.IS_ABOUT_A_POST[type] then
    local post = Posts.with_generation(ctx, subject)
    post_id = Posts.stands(ctx, post) and post.id
  end
  if not (post_id and stamp) then
    return nil
  end
  local key = Shard.key(ctx, 'actors', user .. '\t' .. name)
  local actors = only_actor ~= '' and { only_actor, stamp }
    or redis.call('ZREVRANGEBYSCORE', key, below, '-inf', 'WITHSCORES', 'LIMIT', 0, ACTORS_PER_ROW + 1)
  local has_more = #actors > ACTORS_PER_ROW * 2
  actors[ACTORS_PER_ROW * 2 + 2], actors[ACTORS_PER_ROW * 2 + 1] = nil, nil
  local is_unread, needs_no_actor = stamp_in('unread', name) and '1' or '0', tab ~= '' and only_actor == '' and '1' or '0'
  for _, value in ipairs({ 'notification', type, data, post_id, group, time, stamp, is_unread, needs_no_actor, actors }) do
    reply[#reply + 1] = value
  end
  Work.spend(ctx, #actors + #data / 32)
  return has_more and actors[#actors] or nil
end

local names = redis.call('HKEYS', Shard.key(ctx, 'noticed', user))
table.sort(names)
for _, name in ipairs(names) do
  local is_unfinished = name == last_name and last_stamp ~= ''
  if is_unfinished or not last_name or name > last_name then
    local stamp = add_row(name, is_unfinished and '(' .. last_stamp or '+inf')
    if stamp or Work.is_spent(ctx) then
      reply[2] = name .. '\t' .. (stamp or '')
      break
    end
  end
end
return reply
