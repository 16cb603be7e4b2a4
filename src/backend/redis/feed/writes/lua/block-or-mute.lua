#!lua flags=allow-oom
-- @effect once
-- @include time, feed/context, feed/call, feed/events, feed/reads/visibility, feed/writes/copied

-- Starts or ends a block or a mute, in `me`'s shard. An import leaves one that is there alone.
--
-- ARGV  the call (lib/call.lua), the other user, 'block', 'unblock', 'mute' or 'unmute',
--       and for a mute that ends, how long it lasts in ms or, from an import, when it ends
-- Reply: ok | unchanged | no_user, id
local has_events = Events.open(ctx, KEYS, ARGV)
if has_events then
  return has_events
end
local FOREVER = 8.64e15
local user, verb, span = ARGV[2], ARGV[3], tonumber(ARGV[4])
local early = Call.begin(Call.read(ctx, ARGV[1]), { user })
-- Being blocked stops nobody from blocking back, or from undoing their own block or mute.
if early or not Call.generation_of(ctx, user) or (verb == 'mute' and not Visibility.finds(ctx, user)) then
  return early or { 'no_user', user }
end

local kind, now = verb:gsub('^un', ''), server_time()
local held = tonumber(redis.call('ZSCORE', key(kind == 'block' and 'blocking' or 'muting', ctx.me), user))
local ends = span and math.min(ctx.is_trusted and span or now + span, FOREVER)
local wanted = verb == 'block' and 0 or verb == 'mute' and (ends or FOREVER) or nil
if kind == 'mute' and held and held <= now then
  held = nil
end
if held == wanted or (held and ctx.is_trusted) then
  return { 'unchanged' }
end
Events.emit(ctx, verb .. (kind == 'block' and 'ed' or 'd'), 'userId', ctx.me, 'otherId', user, 'until', ends)
take_stance(kind, user, wanted and digits(wanted))
return { 'ok' }
