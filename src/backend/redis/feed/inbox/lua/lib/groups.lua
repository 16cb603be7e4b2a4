-- @include feed/shard, feed/work, feed/posts

-- Whether a group of `me`'s inbox (lib/inbox.lua) shows. The list and the badge both ask this, so they agree
-- whatever has expired, been hidden or is yet to be tidied.
local IS_ABOUT_A_POST = { reaction = true, repost = true, reply = true, mention = true }

-- Gives nothing for a group that does not show, and otherwise its type, its post if it has one, and how many of
-- its actors are deleted.
local function open_group(visibility, group)
  local ctx = visibility.ctx
  local type, subject = group:match('([^:]*):(.*)')
  local post = IS_ABOUT_A_POST[type] and Posts.with_generation(ctx, subject)
  Work.spend(ctx, 6)
  if IS_ABOUT_A_POST[type] and not visibility.sees(post) then
    return
  end
  local actors, deleted = Shard.key(ctx, 'actors', ctx.me .. '\t' .. group), 0
  for user in pairs(ctx.gone) do
    deleted = deleted + ((tonumber(redis.call('ZSCORE', actors, user)) or 0) > 0 and 1 or 0)
  end
  if deleted == 0 or redis.call('ZCOUNT', actors, '(0', '+inf') > deleted then
    return type, post, deleted
  end
end
