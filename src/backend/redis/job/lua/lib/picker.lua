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

-- Reads up to `count` more members of a tenant's line in one lane, and gives the first.
local function read_on(line, count)
  if line.unread > 0 then
    local from = line.members[1] and '(' .. line.members[#line.members] or '[' .. line.prefix
    count = math.min(count, line.unread)
    line.members = redis.call('ZRANGE', line.key, from, '(' .. line.prefix .. '~', 'BYLEX', 'LIMIT', 0, count)
    line.at, line.unread = 1, line.unread - count
    return line.members[1]
  end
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

-- Adds the oldest jobs of these lines to `runs`, up to `count`, and gives their number.
local function take_oldest(lines, runs, count, read_ahead)
  for taken = 0, count - 1 do
    local oldest, member
    for at = 1, #lines do
      local line = lines[at]
      local head = line.members[line.at] or read_on(line, read_ahead)
      if head and (not member or Jobs.number_of(head) < Jobs.number_of(member)) then
        oldest, member = line, head
      end
    end
    if not oldest then
      return taken
    end
    oldest.at, runs[#runs + 1] = oldest.at + 1, Jobs.run_of(member)
  end
  return count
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

-- Adds one tenant's turn to `pick.runs`, and gives its number of jobs. That is one, or up to `most` for a tenant that
-- no other waits behind. The pool is likely to give `expected` jobs in all.
local function take_turn(queue, pool, pick, most, expected)
  local wanted = pick.count - #pick.runs
  if not pool.turns then
    read_turns(queue, pool, wanted)
  end
  while pool.first <= pool.last do
    local turn = pool.turns[pool.first]
    local name = turn.tenant
    local tenant = Tenants.load(queue, name)
    local share = share_of(queue, pick.shares, name, tenant, wanted)
    local score = pool.first < pool.last and Tenants.score(tenant.running + share.given, tenant.turn)
    if score and score ~= turn.score then
      requeue_first(pool, score)
    else
      local count = math.min(score and 1 or most, share.allowed - share.given)
      local read_ahead = math.ceil(expected / (pool.last - pool.first + 1))
      local taken = count > 0 and take_oldest(lines_of(queue, pool, name, tenant), pick.runs, count, read_ahead) or 0
      if taken > 0 then
        share.given = share.given + taken
        Tenants.serve(queue, name)
        return taken
      end
      pool.first = pool.first + 1
    end
  end
  return 0
end

-- Gives up to `count` runs in the order in which they are to start, and the tenants that were looked at.
function Picker.pick(queue, worker, count, is_poison)
  local pools, pick, summary = pools_of(queue, worker, is_poison), { count = count, runs = {}, shares = {} }, queue.summary
  while #pick.runs < count and pools[1] do
    local wanted, contested = count - #pick.runs, summary.contested or 0
    local place, expected = 1, wanted
    local most = pools[2] and math.min(wanted, LOWER_EVERY - 1 - contested % LOWER_EVERY) or wanted
    if most == 0 then
      -- The lower levels take that start in turn, so the lowest does not starve either.
      place = 2 + math.floor(contested / LOWER_EVERY) % (#pools - 1)
      most, expected = 1, wanted / LOWER_EVERY / (#pools - 1)
    end
    local taken = take_turn(queue, pools[place], pick, most, expected)
    if taken == 0 then
      table.remove(pools, place)
    elseif pools[2] then
      summary.contested = contested + taken
    end
  end
  return pick.runs, pick.shares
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
