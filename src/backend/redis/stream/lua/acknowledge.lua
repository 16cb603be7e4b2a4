#!lua flags=allow-oom
-- @effect repeatable
-- @include stream/group, stream/pending

-- Acknowledges first deliveries, but for any that another program has claimed.
-- Options: span
-- ARGV, after those: the ids
local group, options = Group.named(KEYS, ARGV)

-- Members take entries over by giving them records, where XACK does not reach. So while they own all that is
-- pending, which is usual, no entry's owner need be asked for.
local function has_other_owners()
  local is_member = {}
  for _, member in ipairs(redis.call('ZRANGE', group.keys.heartbeats, 0, -1)) do
    is_member[string.match(member, '^%S+ (.*)$')] = true
  end
  for _, owner in ipairs(redis.pcall('XPENDING', group.stream, group.name)[4] or {}) do
    if not is_member[owner[1]] then
      return true
    end
  end
  return false
end

-- For a few entries in a large group, it is quicker to ask.
if options.span.count > redis.call('ZCARD', group.keys.heartbeats) and not has_other_owners() then
  return redis.call('XACK', group.stream, group.name, unpack(ARGV, 2))
end

local is_pending, own = Pending.check(group, options.span), {}
for at = 2, #ARGV do
  own[#own + 1] = is_pending(ARGV[at]) and ARGV[at] or nil
end
return own[1] and redis.call('XACK', group.stream, group.name, unpack(own)) or 0
