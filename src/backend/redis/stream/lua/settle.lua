#!lua flags=allow-oom
-- @effect repeatable
-- @include time, stream/bodies, stream/entries, stream/group, stream/leases, stream/lifecycle, stream/members
-- @include stream/pending, stream/wakeup

-- Applies each verdict whose lease is still held.
-- Options: SettleOptions
-- ARGV, after those: the id and the lease token of each entry that has succeeded; then for each of the other verdicts, the
--       last error as JSON and the body of a dead letter, either of which may be ''
-- Reply: for each success and then each other verdict, 1 if it stands, 0 if not, and 2 if it must be sent again with its
--        body; 1 if a held entry now waits to be claimed
local group, options = Group.open(KEYS, ARGV)
local REFUSED, APPLIED, NEEDS_BODY = 0, 1, 2
local successes, verdicts = options.successes, options.verdicts
local is_pending, has_ended = Pending.check(group, options.span), {}
local succeeded, failed, handed_back, dead, dropped, dismissed = {}, {}, {}, {}, {}, {}

-- Whether the member still holds the entry. A batch may have two deliveries of one id, and only one can end it.
local function is_held(entry, token)
  if has_ended[entry.id] then
    return false
  elseif not (entry.state and Leases.is_leased_under(group, entry, token)) then
    entry.is_pending = is_pending(entry.id)
    return entry.is_pending
  end
  return true
end

local function succeed(entry, token)
  if not is_held(entry, token) then
    return REFUSED
  end
  has_ended[entry.id] = true
  -- A record that is not this delivery's is none of its business.
  succeeded[#succeeded + 1] = entry.is_pending and entry.state and { id = entry.id, is_pending = true } or entry
  return APPLIED
end

local function pause_group(time)
  if time > math.max(tonumber(redis.call('GET', group.keys.paused_until)) or 0, group.now) then
    redis.call('SET', group.keys.paused_until, digits(time))
  end
end

local function retry(entry, verdict)
  local record = Lifecycle.history(entry)
  record.failures, record.retriedAt, record.stalled = verdict.failures, verdict.retriedAt, nil
  record.alone, record.dueAt = verdict.runsAlone or nil, group.now + verdict.after
  if verdict.pausesGroup then
    pause_group(record.dueAt)
  end
  failed[#failed + 1] = entry
end

local function bury(entry, verdict, sent_body)
  local record = Lifecycle.history(entry)
  if not record.stored then
    local fields = sent_body == '' and Bodies.read(group, entry)
    entry.body = fields and Bodies.pack(fields) or sent_body
  end
  record.failures, record.error, record.buriedBy = verdict.failures, verdict.error, verdict.token
  dead[#dead + 1] = entry.body ~= '' and entry or nil
  return entry.body == '' and NEEDS_BODY
end

local function apply(entry, verdict, details, sent_body)
  if verdict.kind == 'dismissed' then
    dismissed[#dismissed + 1] = entry.id
    return APPLIED
  elseif not is_held(entry, verdict.token) and (has_ended[entry.id] or not Leases.was_read_twice(group, entry)) then
    -- A repeat, after a lost reply, must still learn that it made a dead letter.
    local is_own_letter = verdict.kind == 'dead' and entry.state == 'dead' and entry.record.buriedBy == verdict.token
    return is_own_letter and APPLIED or REFUSED
  end
  has_ended[entry.id], entry.details = true, details ~= '' and details or nil
  if entry.state == 'acknowledged' then
    dropped[#dropped + 1] = entry
    return REFUSED
  elseif verdict.kind == 'dead' then
    return bury(entry, verdict, sent_body) or APPLIED
  elseif verdict.kind == 'retry' then
    retry(entry, verdict)
  else
    handed_back[#handed_back + 1] = entry
  end
  return APPLIED
end

local ids, applied = {}, {}
for at = 1, successes do
  ids[at] = ARGV[2 * at]
end
for at, verdict in ipairs(verdicts) do
  ids[successes + at] = verdict.id
end
local entries = Entries.load(group, ids)
for at = 1, successes do
  applied[at] = succeed(entries[at], ARGV[2 * at + 1])
end
for at = successes + 1, #entries do
  applied[at] = apply(entries[at], verdicts[at - successes], ARGV[2 * at], ARGV[2 * at + 1])
end

Lifecycle.requeue(group, failed)
if handed_back[1] then
  Lifecycle.hand_back(group, handed_back)
  Wakeup.send(group.stream_stem)
end
if dead[1] then
  Lifecycle.bury(group, dead, Members.rules(group).holds)
end
Lifecycle.drop(group, dropped)
Lifecycle.succeed(group, succeeded)
for _, id in ipairs(dismissed) do
  Lifecycle.dismiss(group, Entries.load(group, { id })[1], Group.pending_under(group, id))
end
return { applied, group.has_freed and 1 or 0 }
