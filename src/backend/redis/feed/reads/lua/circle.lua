#!lua flags=no-writes,allow-cross-slot-keys
-- @effect repeatable
-- @include feed/shard, feed/reads/profiles, feed/reads/round

-- With several shards, the first round of a list that has reposts: names these shards' users whose reposts belong in
-- it (lib/lists.lua). Those are `me`'s followees, or one user whose lists `me` wants to read.
--
-- Options  `profile`, that user. Otherwise a shard's input is the followee after whom to go on
-- Reply: ok, '1' if `me` may read the user, a list of each shard's next input or '', then each user and their bound
--        | no_user, id
local MAX_FOLLOWEES = 1000
local ctx, options, early = Round.open(KEYS, ARGV)
if early then
  return early
end
local reply = { 'ok', '1', {} }

local function add(shard, users)
  local bounds, n = users[1] and redis.call('ZMSCORE', shard.root .. 'reposters', unpack(users)), #reply
  for at = 1, #users do
    if bounds[at] and not shard.gone[users[at]] then
      reply[n + 1], reply[n + 2], n = users[at], bounds[at], n + 2
    end
  end
end

if options.profile then
  local refusal, is_readable = Profiles.open(ctx, options.profile)
  reply[2] = is_readable and '1' or '0'
  add(ctx, is_readable and { options.profile } or {})
  return refusal or reply
end
for _, shard in ipairs(ctx.shards) do
  local from = '(' .. (shard.input or '')
  local users = redis.call('ZRANGEBYLEX', Shard.key(shard, 'following', ctx.me), from, '+', 'LIMIT', 0, MAX_FOLLOWEES)
  table.insert(reply[3], users[MAX_FOLLOWEES] or '')
  add(shard, users)
end
return reply
