-- @include feed/shard, feed/users

-- Notes the changes that can hide a notification or bring one back, so that a badge knows when to count again
-- (lib/badge.lua). A deletion needs no note, since its cleanup drops the groups.
local Changes = {}

-- No id holds a control character.
Changes.EVERYONE = '\t'

function Changes.key(ctx)
  return ctx.root .. 'visibility-changes'
end

-- Something has changed about what this user may see, or about who may see the user's posts.
function Changes.note(ctx, user)
  redis.call('ZADD', Changes.key(ctx), Shard.stamp(ctx), user)
end

-- For a follow that starts or ends, in the followee's shard. A private user's replies may lie in any shard, so for
-- them this one cannot tell whether it matters.
function Changes.follow(ctx, follower, followee)
  local user = Users.read(ctx, followee)
  if user and user.is_private or redis.call('ZSCORE', Shard.key(ctx, 'depends', follower), followee) then
    Changes.note(ctx, follower)
  end
end

return Changes
