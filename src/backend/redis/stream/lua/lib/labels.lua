-- @include stream/bodies

-- The value that an entry has at a path, as a label: short text with no space, which is the same for `7` and `'7'`.
local Labels = {}

local MAX_PLAIN_LENGTH = 40

-- Entries that have nothing at the path, or null, share this label.
Labels.MISSING = '#'

local function text_of(value)
  if type(value) == 'number' then
    local short = string.format('%.15g', value)
    return tonumber(short) == value and short or string.format('%.17g', value)
  elseif type(value) ~= 'table' then
    return value == cjson.null and 'null' or tostring(value)
  end
  local parts = {}
  for name, part in pairs(value) do
    parts[#parts + 1] = name .. '=' .. text_of(part)
  end
  table.sort(parts)
  return '{' .. table.concat(parts, ',') .. '}'
end

-- Of a repeated field, the last counts.
local function field_of(fields, name)
  for at = #fields - 1, 1, -2 do
    if fields[at] == name then
      return fields[at + 1]
    end
  end
end

local function decoded(json)
  local is_json, value = pcall(cjson.decode, json or '')
  if json and not is_json then
    -- JavaScript writes half of a surrogate pair as an escape, which cjson refuses.
    is_json, value = pcall(cjson.decode, (string.gsub(json, '\\u[dD]', '\\u0')))
  end
  return is_json and value or nil
end

-- The same JSON with its long integers as strings, since a double would make one key of two 64-bit ids.
local function with_digits_kept(json)
  local plain = string.gsub(json, '\\.', { ['\\"'] = '\\u0022' })
  return (string.gsub(plain, '([^"]*)("?[^"]*"?)', function(outside, text)
    return string.gsub(outside, '[%d.eE+-]+', function(number)
      return #number >= 16 and string.find(number, '^%-?%d+$') and '"' .. number .. '"' or nil
    end) .. text
  end))
end

local function value_in(json, path)
  local value = decoded(json)
  for step in string.gmatch(path, '[^.]+') do
    if type(value) ~= 'table' then
      return nil
    elseif value[step] ~= nil then
      value = value[step]
    else
      value = value[(tonumber(step) or -1) + 1]
    end
  end
  return value
end

-- A field whose name has dots comes before a path into a field.
local function value_at(fields, path)
  local value = field_of(fields, path)
  if value == 'null' then
    local types = decoded(field_of(fields, '__feedwire'))
    return not (type(types) == 'table' and types[path] == 'json') and value or nil
  elseif value then
    return value
  end
  local field, rest = string.match(path, '^(.-)%.(.*)$')
  if not field then
    return nil
  end
  local json = field_of(fields, field)
  value = value_in(json, rest)
  if type(value) == 'number' and math.abs(value) >= 2 ^ 53 then
    value = value_in(with_digits_kept(json), rest)
  end
  return value ~= nil and value ~= cjson.null and text_of(value) or nil
end

function Labels.of(body, path)
  local fields = body
  if type(body) == 'string' then
    fields = {}
    Bodies.unpack(body, fields)
  end
  local value = value_at(fields, path)
  if value and (#value > MAX_PLAIN_LENGTH or value == Labels.MISSING or not string.find(value, '^[!-~]+$')) then
    return '#' .. redis.sha1hex(value)
  end
  return value or Labels.MISSING
end

return Labels
