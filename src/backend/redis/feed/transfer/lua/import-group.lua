#!lua
-- @effect once
-- @include feed/shard, feed/call, feed/posts, feed/writes/records, feed/inbox/groups, feed/inbox/changes

-- Stores a group of `me`'s inbox (inbox/lua/lib/groups.lua). One that is there already only gains the actors it lacks.
--
-- Options: as `store_group` gives them
-- ARGV[2..3]  the application's type, and its data or ''
-- Reply: ok | unchanged | again, if its stamp lies ahead | missing | elsewhere, reservation | no_user, id
local MAX_LEAD_MS = 86400000
local ctx, row = Call.open(KEYS, ARGV)
local post, absence
if ctx.call.post then
  post, absence = Posts.find(ctx, ctx.call.post, ctx.call.reservation)
end
local early = absence or Call.begin(ctx, row.actors)
if early then
  return early
end
local me, first_actor = ctx.me, row.actors[1]

-- The cleanup of a post finds only such groups.
local function fits_post()
  if row.type == 'reply' then
    return post.parent and Posts.parent_of(ctx, post).author == me and post.author == first_actor
  elseif row.type == 'mention' then
    return post.author == first_actor and ('\t' .. table.concat(Posts.mentions(ctx, post), '\t') .. '\t'):find('\t' .. me .. '\t', 1, true)
  end
  return post.author == me
end

for _, actor in ipairs(row.actors) do
  if not Call.generation_of(ctx, actor) then
    return { 'no_user', actor }
  end
end
if post and not fits_post() then
  return { 'missing' }
elseif row.stamp / 1000 > Shard.now(ctx) + MAX_LEAD_MS then
  return { 'again' }
end

Call.admit(ctx)
local name = row.type .. ':' .. (post and Records.generation_of(ctx, post) or row.subject)
local is_listed = row.showsWithoutActors or first_actor and tonumber(row.stamps[1]) > 0
local only_actor = Groups.HAS_ONE_ACTOR[row.type] and is_listed and first_actor
local record = row.at .. ((only_actor or row.showsWithoutActors) and '\t' or '') .. (only_actor or '')
local is_new = redis.call('HSETNX', Shard.key(ctx, 'noticed', me), name, record) == 1
local has_grown, actors = is_new, Shard.key(ctx, 'actors', me .. '\t' .. name)
for at, actor in ipairs((is_new or not Groups.HAS_ONE_ACTOR[row.type]) and row.actors or {}) do
  if only_actor or redis.call('ZADD', actors, 'NX', row.stamps[at], actor) == 1 then
    redis.call('ZADD', Shard.key(ctx, 'alerted', actor), 0, me .. '\t' .. name)
    has_grown, is_listed = true, is_listed or tonumber(row.stamps[at]) > 0
  end
end
local comes_back = has_grown and is_listed and redis.call('ZREM', Shard.key(ctx, 'emptied', me), name) == 1
if not (is_new or comes_back) then
  return { has_grown and 'ok' or 'unchanged' }
end

if row.type == 'app' then
  redis.call('HSET', Shard.key(ctx, 'payloads', me), name, ARGV[2] .. '\t' .. ARGV[3])
  if row.link then
    redis.call('HSET', Shard.key(ctx, 'linked', me), name, row.link)
  end
end
-- The clock of the store that it comes from may be ahead, and what comes later must still sort above it.
if tonumber(Shard.stamp(ctx)) < tonumber(row.stamp) then
  redis.call('SET', ctx.root .. 'stamp', row.stamp)
end
if is_listed and row.isUnread then
  redis.call('ZADD', Shard.key(ctx, 'unread', me), row.stamp, name)
  Changes.note(ctx, me)
end
Groups.list(ctx, is_listed and 'inbox' or 'emptied', me, name, row.stamp)
return { 'ok' }
