#!lua flags=allow-oom
-- @effect repeatable
-- @include entity/schema

-- Sets the definition that writers must follow, and begins a rebuild if it is a new one.
--
-- ARGV  the definition or '', its tags, and optionally the only definition that it may replace
-- Reply: ok, the rebuild's number, its cursor | finished | replaced
if definition ~= ARGV[1] then
  if ARGV[3] and ARGV[3] ~= definition then
    return { 'replaced' }
  end
  local kept = {}
  for tag in string.gmatch(ARGV[2], '%S+') do
    if is_among(tag, built) then
      kept[#kept + 1] = tag
    end
  end
  redis.call('HSET', meta, 'format', FORMAT, 'definition', ARGV[1], 'built', table.concat(kept, ' '), 'cursor', '')
  return { 'ok', redis.call('HINCRBY', meta, 'build', 1), '' }
end
return cursor and { 'ok', build, cursor } or { 'finished' }
