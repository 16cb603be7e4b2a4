-- @include feed/shard, feed/work, feed/posts, feed/reads/visibility, feed/inbox/groups

-- Whether a group of `me`'s inbox shows. The list and the badge both ask this.
local Shown = {}

-- How far down a group's actors it looks for any who are neither deleted nor suspended.
local MAX_ACTORS_PASSED = 1000

-- Gives up to `wanted` actors who exist for `me`, and the number of all actors if that is no more than `wanted`.
local function newest_actors(ctx, key, wanted, hides)
  local shown, actors
  for _, limit in ipairs({ wanted + 1, MAX_ACTORS_PASSED }) do
    shown, actors = {}, redis.call('ZREVRANGEBYSCORE', key, '+inf', '(0', 'LIMIT', 0, limit)
    for at = 1, #actors do
      shown[#shown + 1] = #shown < wanted and not hides(actors[at]) and actors[at] or nil
    end
    Work.spend(ctx, 3 + #actors * 2)
    if #shown == wanted or #actors < limit then
      break
    end
  end
  return shown, #actors <= wanted and #actors or nil
end

-- Gives nil for a group that does not show. Otherwise it gives its `type`, its `time`, its `post` if it has one, up to
-- `wanted` of its newest `actors`, and their `count` if that is known by the way. `actors_key` is set unless the group
-- can only have one. The post follows as a second value, also for a group that does not show.
function Shown.group(ctx, name, wanted)
  local record = redis.call('HGET', Shard.key(ctx, 'noticed', ctx.me), name)
  local type, subject = name:match('(.-):(.*)')
  local visibility, group = Visibility.of(ctx, ctx.me), { type = type }
  Work.spend(ctx, 8)
  if not record then
    return nil
  elseif Groups.IS_ABOUT_A_POST[type] then
    group.post = Posts.with_generation(ctx, subject)
    if not visibility.sees(group.post) then
      return nil, group.post
    end
  end
  local time, tab, only_actor = record:match('([^\t]*)(\t?)(.*)')
  if only_actor ~= '' then
    group.actors, group.count = { not visibility.hides(only_actor) and only_actor or nil }, 1
  else
    group.actors_key = Shard.key(ctx, 'actors', ctx.me .. '\t' .. name)
    group.actors, group.count = newest_actors(ctx, group.actors_key, wanted, visibility.hides)
  end
  group.time = time
  return (group.actors[1] or tab ~= '' and only_actor == '') and group or nil, group.post
end

return Shown
