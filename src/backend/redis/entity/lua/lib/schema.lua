-- @include time

-- For every entity script. All of them declare the same two keys:
--
-- KEYS[1]  the schema's root, which starts the name of every other key and never exists itself
-- KEYS[2]  the schema's meta hash
--
-- Because one declared key is always missing, a Cluster answers TRYAGAIN while the slot migrates,
-- rather than run a script on half of the schema. Any script may reply: format, the stored version.
local root, meta = KEYS[1], KEYS[2]
local index, terms_by_id, expiries = root .. 'index', root .. 'terms', root .. 'expiries'
local FORMAT, EVERY = '1', '*'
-- The bounds of a step, as in entity/port.rs.
local STEP_ENTITIES, STEP_TERMS, STEP_BYTES = 250, 2000, 1048576

local format, definition, built, build, cursor =
  unpack(redis.call('HMGET', meta, 'format', 'definition', 'built', 'build', 'cursor'))
if format and format ~= FORMAT then
  return { 'format', format }
end
definition, built = definition or '', built or ''

local function data_key(id)
  return root .. 'entity:' .. id
end

-- The index entries added or removed so far, by which a script knows when to stop.
local work = 0

-- `unpack` fails on long lists.
local function change_index(command, arguments)
  for first = 1, #arguments, 1000 do
    redis.call(command, index, unpack(arguments, first, math.min(first + 999, #arguments)))
  end
end

-- Gives an entity these terms, which are joined by NULs. `false` takes it out of the index.
local function set_terms(id, terms)
  local before = redis.call('HGET', terms_by_id, id)
  if before == terms then
    return
  end
  local suffix, unwanted, added, removed = '\0' .. id, {}, {}, {}
  for term in string.gmatch(before and EVERY .. '\0' .. before or '', '%Z+') do
    unwanted[term] = true
  end
  for term in string.gmatch(terms and EVERY .. '\0' .. terms or '', '%Z+') do
    if unwanted[term] then
      unwanted[term] = nil
    else
      added[#added + 1] = '0'
      added[#added + 1] = term .. suffix
    end
  end
  for term in pairs(unwanted) do
    removed[#removed + 1] = term .. suffix
  end
  change_index('ZREM', removed)
  change_index('ZADD', added)
  work = work + #removed + #added / 2
  if terms then
    redis.call('HSET', terms_by_id, id, terms)
  else
    redis.call('HDEL', terms_by_id, id)
  end
end

local function remove(id)
  redis.call('DEL', data_key(id))
  redis.call('ZREM', expiries, id)
  set_terms(id, false)
end

-- The server expires an entity's data by itself. This removes the rest, and says whether it got through all.
-- It gets a whole step's work, whatever the script has done before.
local function sweep(limit)
  work = 0
  local due = redis.call('ZRANGE', expiries, '-inf', digits(server_time()), 'BYSCORE', 'LIMIT', 0, limit + 1)
  for position, id in ipairs(due) do
    if position > limit or work >= STEP_TERMS then
      return false
    end
    remove(id)
  end
  return true
end

local function is_among(tag, tags)
  return string.find(' ' .. tags .. ' ', ' ' .. tag .. ' ', 1, true) ~= nil
end

-- The reply of a search that cannot read the index yet: unbuilt | again.
local function hindrance(tags)
  for tag in string.gmatch(tags, '%S+') do
    if not is_among(tag, built) then
      return { 'unbuilt' }
    end
  end
  return not sweep(STEP_ENTITIES) and { 'again' }
end

-- The reply to a step of a rebuild that is over: replaced | finished.
local function ending(number)
  return (number ~= build and { 'replaced' }) or (not cursor and { 'finished' })
end
