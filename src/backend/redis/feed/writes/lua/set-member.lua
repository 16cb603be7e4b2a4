#!lua flags=allow-oom
-- @effect once
-- @include time, feed/shard, feed/call, feed/events, feed/spaces, feed/writes/copies

-- Adds a member, changes their role or removes them, in the space's shard.
--
-- Options  id, of the space; user; role, unless they are to be removed; now, if it is given
-- Reply    ok | unchanged | missing, for the space | no_user, id | refused, rule
local MAX_SPACES = 1000
local ctx, options = Call.open(KEYS, ARGV)
local space, user, role = Spaces.read(ctx, options.id), options.user, options.role
local early = Events.open(ctx, KEYS, ARGV) or not space and { 'missing' } or Call.begin(ctx, { user })
  or not Call.generation_of(ctx, user) and { 'no_user', user }
if early then
  return early
end

local joined_at = Spaces.is_member(ctx, space.key, user)
if role == (joined_at and (Spaces.is_admin(ctx, space.key, user) and 'admin' or 'member') or nil) then
  return { 'unchanged' }
elseif not joined_at and redis.call('ZCARD', Shard.key(ctx, 'memberships', user)) >= MAX_SPACES then
  return { 'refused', 'spaces' }
end
Events.emit(ctx, role and 'member.added' or 'member.removed', 'spaceId', space.id, 'userId', user, 'role', role)
local facts = role and { role = role, time = digits(joined_at or options.now or Shard.now(ctx)) }
return Copies.commit(ctx, { kind = 'member', user = user, subject = space.key, value = facts }, { user })
