-- The names of the keys beside a stream. docs/internals/storage-streams.md says what each holds.
local Keys = {}

local OF_STREAM = {
  wakeup = 'bell',
  add_times = 'added',
  timers = 'timers',
  timer_records = 'timer-records',
  timer_count = 'timer-count',
  schedules = 'schedules',
  schedule_bodies = 'schedule-bodies',
  schedule_ticks = 'schedule-ticks',
  schedule_entries = 'schedule-entries',
  dedupe_results = 'dedupe-results',
  dedupe_expiries = 'dedupe-expiries',
}

-- Format 1 had sorted sets called `tracked` and `members`. Here those names are hashes, so the server refuses a process
-- that knows only that format, before it can trim an entry that waits or read past a key's lock.
local OF_GROUP = {
  -- Written by Entries: the records, the ids in each state that users see, and the queues.
  records = 'tracked',
  bodies = 'bodies',
  errors = 'errors',
  held = 'held-ids',
  retrying = 'retrying-ids',
  running = 'running-ids',
  dead = 'dead-ids',
  ready = 'ready',
  quarantine = 'quarantine',
  leases = 'leases',
  key_queues = 'key-queues',
  rate_queues = 'rate-queues',
  -- By KeyLocks, Slots and Rates.
  key_locks = 'key-locks',
  key_holders = 'key-holders',
  slot_counts = 'slot-counts',
  slot_holders = 'slot-holders',
  permit_counts = 'permit-counts',
  permit_holders = 'permit-holders',
  starts = 'starts',
  starts_expiry = 'starts-expiry',
  throttled = 'throttled',
  -- By Members.
  members = 'members',
  heartbeats = 'heartbeats',
  rules = 'limits',
  -- By Skips and Discard.
  skipped_ids = 'skipped-ids',
  skipped_ranges = 'skipped-ranges',
  discarding = 'discarding',
  -- By an operator, or on a handler's word.
  paused = 'paused',
  paused_until = 'resting',
  started = 'busy-since',
}

-- A script uses few of the keys, so each is put together when it is first asked for.
local function under(stem, names)
  return setmetatable({}, {
    __index = function(keys, name)
      keys[name] = stem .. names[name]
      return keys[name]
    end,
  })
end

function Keys.of_stream(stem)
  return under(stem, OF_STREAM)
end

function Keys.of_group(stem)
  return under(stem, OF_GROUP)
end

function Keys.all_of_group(stem)
  local keys = {}
  for _, name in pairs(OF_GROUP) do
    keys[#keys + 1] = stem .. name
  end
  return keys
end

return Keys
