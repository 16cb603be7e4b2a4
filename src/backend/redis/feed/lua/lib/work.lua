-- The server does nothing else while a script runs, so one whose work depends on the data counts it, and
-- stops when it has done enough. A unit is about a microsecond of a server's time.
local Work = {}

local WORK_PER_SCRIPT = 8000

function Work.spend(ctx, units)
  local work = ctx.work
  work.spent = work.spent + units
end

function Work.is_spent(ctx)
  return ctx.work.spent >= (ctx.work.allowance or WORK_PER_SCRIPT)
end

-- For a script that is worth more than the usual work.
function Work.allow(ctx, units)
  ctx.work.allowance = units
end

function Work.give_up(ctx)
  ctx.work.spent = math.huge
end

-- Forgets the work so far, so that a script which first has to find its place always gets further.
function Work.restart(ctx)
  ctx.work.spent = 0
end

return Work
