#!lua flags=no-writes
-- @effect repeatable
-- @include time, stream/bodies, stream/entries, stream/group, stream/ids

-- Reads dead letters, in the order of their ids.
-- Options: LetterOptions
-- Reply: the count; or ids; or { id, body, error, attempts, failedAt, details or nil } for each letter
local group, options = Group.open(KEYS, ARGV)
if options.wants == 'count' then
  return Entries.count(group, 'dead')
end

local rows, bytes = {}, options.bytes
for at, padded in ipairs(Entries.ids(group, 'dead', '(' .. Ids.pad(options.after), '+', options.limit)) do
  if options.wants == 'ids' then
    rows[at] = Ids.unpad(padded)
  elseif bytes >= 0 then
    local entry = Entries.load_padded(group, { padded })[1]
    local record, body = entry.record, Bodies.read(group, entry)
    rows[at] = { entry.id, body, record.error, record.failures, digits(record.failedAt), Entries.details(group, entry) or false }
    bytes = bytes - #body
  end
end
return rows
