-- @include time, stream/bulk, stream/rates, stream/wakeup

-- A group's running consumers, and the rules that they ask of it.
--
-- Every member orders by one key: that of the *leader*, the oldest live member that names one. Limits count among the
-- members that name them, with the figures of the latest `listen`.
local Members = {}

-- A member shows itself more often than this.
local ALIVE_WITHIN_MS = 3000
local NO_RULES = {}

-- Replicas may share a name, so a member is known by its instance and its name.
local function id_of(member)
  return member.instance .. ' ' .. member.name
end

local function names_in(ids)
  for at, id in ipairs(ids) do
    ids[at] = string.match(id, '^%S+ (.*)$')
  end
  return ids
end

local function is_alive(group, id)
  return (tonumber(redis.call('ZSCORE', group.keys.heartbeats, id)) or 0) >= group.now - ALIVE_WITHIN_MS
end

local function own_rules(group)
  return group.member and group.member.rules or NO_RULES
end

-- The names of all that have joined, and have neither left nor been forgotten.
function Members.names(group)
  return names_in(redis.call('ZRANGE', group.keys.heartbeats, 0, -1))
end

function Members.live_names(group)
  return names_in(redis.call('ZRANGE', group.keys.heartbeats, group.now - ALIVE_WITHIN_MS, '+inf', 'BYSCORE'))
end

function Members.count_live(group)
  return redis.call('ZCOUNT', group.keys.heartbeats, group.now - ALIVE_WITHIN_MS, '+inf')
end

function Members.has_namesake(group)
  local own = id_of(group.member)
  for _, id in ipairs(redis.call('ZRANGE', group.keys.heartbeats, 0, -1)) do
    if id ~= own and string.match(id, '^%S+ (.*)$') == group.member.name then
      return true
    end
  end
  return false
end

-- Records that the member is alive, and may now be silent for `absence` ms.
function Members.touch(group, absence)
  local id, rules = id_of(group.member), own_rules(group)
  if redis.call('ZADD', group.keys.heartbeats, group.now + absence, id) == 1 then
    local order = rules.order and (rules.holds and 'hold ' or 'continue ') .. rules.order
    redis.call('HSET', group.keys.members, id, cjson.encode({ joinedAt = group.now, order = order }))
  end
end

local function elect(group, former_order)
  local members, leader, eldest = redis.call('HGETALL', group.keys.members), nil, nil
  for at = 1, #members, 2 do
    local member = cjson.decode(members[at + 1])
    if member.order and (not eldest or member.joinedAt < eldest.joinedAt) and is_alive(group, members[at]) then
      leader, eldest = members[at], member
    end
  end
  if leader then
    redis.call('HSET', group.keys.rules, 'leader', leader, 'order', eldest.order)
  else
    redis.call('HDEL', group.keys.rules, 'leader', 'order')
  end
  if (eldest and eldest.order or false) ~= former_order then
    Wakeup.send(group.stream_stem)
  end
end

-- Finds a new leader if the group needs one.
function Members.check_leader(group)
  local leader, order = unpack(redis.call('HMGET', group.keys.rules, 'leader', 'order'))
  if leader and not is_alive(group, leader) or not leader and own_rules(group).order then
    elect(group, order)
  end
end

local function rate_field(by)
  return 'rate ' .. (by or '')
end

local function read_rate(text, by)
  local max, per = string.match(text or '', '^(%d+) (%d+)$')
  return max and { max = tonumber(max), per = tonumber(per), by = by }
end

-- Stores the figures of the member's limits, in place of the group's if `replaces`. A change acts on what already waits.
function Members.set_limits(group, replaces)
  local rules = own_rules(group)
  local function set(field, figures)
    local before = redis.call('HGET', group.keys.rules, field)
    local is_change = not before or replaces and before ~= figures
    if is_change then
      redis.call('HSET', group.keys.rules, field, figures)
      Wakeup.send(group.stream_stem)
    end
    return is_change
  end
  if rules.concurrency then
    set('concurrency', digits(rules.concurrency))
  end
  if rules.max and set(rate_field(rules.by), digits(rules.max) .. ' ' .. digits(rules.per)) then
    Rates.reschedule_lines(group)
  end
end

-- The rules that the member must keep: { order, holds, rate, concurrency }. `has_any` says whether there are any.
function Members.rules(group)
  local own = own_rules(group)
  local order, concurrency, rate = unpack(redis.call('HMGET', group.keys.rules, 'order', 'concurrency', rate_field(own.by)))
  local rules = {
    order = own.order,
    holds = own.holds,
    concurrency = own.concurrency and (tonumber(concurrency) or own.concurrency),
    rate = own.max and (read_rate(rate, own.by) or { max = own.max, per = own.per, by = own.by }),
  }
  if order then
    local on_dead, path = string.match(order, '^(%a+) (.*)$')
    rules.order, rules.holds = path, on_dead == 'hold'
  end
  rules.has_any = (rules.order or rules.concurrency or rules.rate) ~= nil
  return rules
end

-- The latest limits on the whole group, whoever names them: its concurrency, and its rate.
function Members.group_limits(group)
  local concurrency, rate = unpack(redis.call('HMGET', group.keys.rules, 'concurrency', rate_field()))
  return tonumber(concurrency), read_rate(rate)
end

local function forget(group, ids)
  Bulk.call('ZREM', group.keys.heartbeats, ids)
  Bulk.call('HDEL', group.keys.members, ids)
  if redis.call('EXISTS', group.keys.members) == 0 then
    redis.call('UNLINK', group.keys.rules, group.keys.started)
  else
    Members.check_leader(group)
  end
end

function Members.leave(group)
  forget(group, { id_of(group.member) })
end

function Members.forget_silent(group, silence)
  local ids = redis.call('ZRANGE', group.keys.heartbeats, '-inf', group.now - silence, 'BYSCORE', 'LIMIT', 0, 1000)
  if ids[1] then
    forget(group, ids)
  end
end

return Members
