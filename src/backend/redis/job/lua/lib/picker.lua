-- @include job/jobs, job/queue, job/rates, job/tenants

-- Chooses the jobs that start next: a level, then a tenant, then that tenant's oldest job.
--
-- A *pool* is one level's lanes, of the kinds that the worker handles, with the first tenants of those lanes in the
-- order of their turns. To choose n jobs it reads n tenants of a lane at most, whatever the backlog.
local Picker = {}

-- One in so many of the starts that pass over a lower level goes to a lower level.
local LOWER_EVERY = 20

-- Highest level first.
local function pools_of(queue, worker, is_poison)
  local by_level, pools = {}, {}
  for lane in pairs(queue.summary.waiting) do
    local level = string.byte(lane) - 48
    if worker.kinds[string.sub(lane, 3)] and (level == Jobs.QUARANTINE) == is_poison then
      by_level[level] = by_level[level] or { level = level, lanes = {}, lines = {} }
      table.insert(by_level[level].lanes, lane)
    end
  end
  for level = 1, Jobs.QUARANTINE do
    pools[#pools + 1] = by_level[level]
  end
  return pools
end

local function read_turns(queue, pool, count)
  local turns, is_listed, untenanted = {}, {}, Tenants.load(queue, '')
  for _, lane in ipairs(pool.lanes) do
    local rows = untenanted.waiting[lane] == queue.summary.waiting[lane] and {}
      or redis.call('ZRANGE', Tenants.ready_key(queue, lane), 0, count - 1, 'WITHSCORES')
    if untenanted.waiting[lane] then
      rows[#rows + 1] = ''
      rows[#rows + 1] = Tenants.score(untenanted.running, untenanted.turn)
    end
    for at = 1, #rows, 2 do
      if not is_listed[rows[at]] then
        is_listed[rows[at]], turns[#turns + 1] = true, { tenant = rows[at], score = tonumber(rows[at + 1]) }
      end
    end
  end
  table.sort(turns, function(a, b)
    return a.score < b.score
  end)
  pool.turns, pool.first, pool.last = turns, 1, #turns
end

-- Moves the first tenant back to where its new score belongs. That is usually the end.
local function requeue_first(pool, score)
  local turns, at = pool.turns, pool.last
  local turn = turns[pool.first]
  turn.score, pool.first, pool.last = score, pool.first + 1, at + 1
  while at >= pool.first and turns[at].score > score do
    turns[at + 1], at = turns[at], at - 1
  end
  turns[at + 1] = turn
end

-- The first member of a tenant's line in one lane that has not been picked. It reads up to `count` at once.
local function head_of(line, count)
  if not line.members[line.at] and line.unread > 0 then
    local from = line.members[1] and '(' .. line.members[#line.members] or '[' .. line.prefix
    count = math.min(count, line.unread)
    line.members = redis.call('ZRANGE', line.key, from, '(' .. line.prefix .. '~', 'BYLEX', 'LIMIT', 0, count)
    line.at, line.unread = 1, line.unread - count
  end
  return line.members[line.at]
end

local function lines_of(queue, pool, name, tenant)
  if not pool.lines[name] then
    pool.lines[name] = {}
    for _, lane in ipairs(pool.lanes) do
      if tenant.waiting[lane] then
        table.insert(pool.lines[name], {
          key = Jobs.index_key(queue, 'waiting', string.sub(lane, 2)),
          prefix = Jobs.line(pool.level, name),
          unread = tenant.waiting[lane],
          members = {},
          at = 1,
        })
      end
    end
  end
  return pool.lines[name]
end

local function number_of(member)
  return tonumber(string.sub(member, -Jobs.RUN_LENGTH - 11, -Jobs.RUN_LENGTH - 1), 16)
end

local function take_oldest(lines, count)
  local oldest, member
  for _, line in ipairs(lines) do
    local head = head_of(line, count)
    if head and (not member or number_of(head) < number_of(member)) then
      oldest, member = line, head
    end
  end
  if oldest then
    oldest.at = oldest.at + 1
    return Jobs.run_of(member)
  end
end

-- `shares` has, for each tenant that was looked at, how many jobs it has been given and how many its limits allow.
local function share_of(queue, shares, name, tenant, wanted)
  if not shares[name] then
    local limits = name ~= '' and Queue.limits(queue) or {}
    local slots = math.min((limits.tenantConcurrency or math.huge) - tenant.running, wanted)
    local allowed = slots > 0 and Rates.permits(queue, name, limits.tenantRateLimit, slots) or 0
    shares[name] = { given = 0, allowed = allowed }
  end
  return shares[name]
end

local function pick_from(queue, pool, shares, wanted)
  if not pool.turns then
    read_turns(queue, pool, wanted)
  end
  while pool.first <= pool.last do
    local turn = pool.turns[pool.first]
    local name = turn.tenant
    local tenant = Tenants.load(queue, name)
    local share = share_of(queue, shares, name, tenant, wanted)
    local score = pool.first < pool.last and Tenants.score(tenant.running + share.given, tenant.turn)
    if score and score ~= turn.score then
      requeue_first(pool, score)
    else
      local count = math.ceil(wanted / (pool.last - pool.first + 1))
      local run = share.given < share.allowed and take_oldest(lines_of(queue, pool, name, tenant), count)
      if run then
        share.given = share.given + 1
        Tenants.serve(queue, name)
        return run
      end
      pool.first = pool.first + 1
    end
  end
end

-- Gives up to `count` runs in the order in which they are to start, and the tenants that were looked at.
function Picker.pick(queue, worker, count, is_poison)
  local pools, runs, shares, summary = pools_of(queue, worker, is_poison), {}, {}, queue.summary
  while #runs < count and pools[1] do
    local contested = pools[2] and (summary.contested or 0) + 1
    -- The lower levels take that start in turn, so the lowest does not starve either.
    local place = contested and contested % LOWER_EVERY == 0 and 2 + (contested / LOWER_EVERY - 1) % (#pools - 1) or 1
    local run = pick_from(queue, pools[place], shares, count - #runs)
    if run then
      runs[#runs + 1], summary.contested = run, contested or summary.contested
    else
      table.remove(pools, place)
    end
  end
  return runs, shares
end

local function has_free_tenant(queue, lane)
  local limits = Queue.limits(queue)
  if not (limits.tenantConcurrency or limits.tenantRateLimit) or Tenants.load(queue, '').waiting[lane] then
    return true
  end
  local first = redis.call('ZRANGE', Tenants.ready_key(queue, lane), 0, 0)[1]
  return first and not Tenants.is_full(queue, first, Tenants.load(queue, first).running)
end

-- Whether the worker could be given a job, if the queue's own limits allowed.
function Picker.has_candidate(queue, worker, is_poison)
  for _, pool in ipairs(pools_of(queue, worker, is_poison)) do
    for _, lane in ipairs(pool.lanes) do
      if has_free_tenant(queue, lane) then
        return true
      end
    end
  end
  return false
end

return Picker
