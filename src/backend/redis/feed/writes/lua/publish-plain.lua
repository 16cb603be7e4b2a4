#!lua
-- @effect once
-- @include time, feed/shard, feed/events, feed/users, feed/writes/intents, feed/writes/storing

-- The store's most common post: it has no links, its author is public, and nothing lies under its id. No rule bears on
-- that, so this leaves out the libraries of publish.lua, whose mere loading would double its cost. Any other post is
-- left to that script.
--
-- Options  those of lib/intents.lua; id; now and ttl, if they are given
-- ARGV     data or '', body
-- Reply    ok, time | unchanged, if it is left to publish.lua | taken | prepared, owner | again
local ctx, call = Shard.open(KEYS), cjson.decode(ARGV[1])
local root, me, options, id = ctx.root, call.me, call.options, call.options.id
local user = redis.call('HMGET', Users.key(ctx, me), 'life', 'private')
local is_plain = user[1] and not user[2] and redis.call('EXISTS', root .. 'post:' .. id, root .. 'claim:' .. id) == 0
  and redis.call('HEXISTS', root .. 'remains', id) == 0
local early = Intents.gate(ctx, options, me, Events.open(ctx, KEYS, ARGV) or not is_plain and { 'unchanged' })
if early then
  return early
end

local time = options.now or Shard.now(ctx)
local post = {
  id = id,
  author = me,
  time = digits(time),
  reservation = options.owner and me .. ' ' .. options.token,
  expires_at = options.ttl and digits(Shard.now(ctx) + options.ttl),
  content = ARGV[2] .. '\1' .. ARGV[3],
  record = '',
}
Events.emit(ctx, 'post.published', 'postId', id, 'authorId', me, 'createdAt', time)
Storing.save(ctx, post)
Storing.list(ctx, me, { post })
return { 'ok', post.time }
