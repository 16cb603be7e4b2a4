#!lua flags=allow-oom
-- @effect repeatable
-- @include stream/group, stream/members, stream/rates, stream/wakeup

-- Forgets the member, and its name too if that owns nothing and nobody else uses it.
local group = Group.open(KEYS, ARGV)
Members.leave(group)
Rates.drop_logs(group, group.now, 1000)
Group.forget_ended_pause(group)
local pending = redis.pcall('XPENDING', group.stream, group.name, '-', '+', 1, group.member.name)
if not pending.err and #pending == 0 and not Members.has_namesake(group) then
  redis.call('XGROUP', 'DELCONSUMER', group.stream, group.name, group.member.name)
end

-- Those who stay must learn of the retries that this member was to run. The last to leave removes the signal.
local signal = Wakeup.key(group.stream_stem)
if redis.call('EXISTS', signal) == 1 then
  for _, other in ipairs(redis.call('TYPE', group.stream).ok == 'stream' and Group.all(KEYS, group.now) or {}) do
    if redis.call('EXISTS', other.keys.members) == 1 then
      return Wakeup.send(group.stream_stem)
    end
  end
  redis.call('DEL', signal)
end
