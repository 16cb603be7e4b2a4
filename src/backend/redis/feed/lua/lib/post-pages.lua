-- @include feed/work, feed/posts, feed/gone

-- Follows `append_post`, and counts the bytes of the body and the data.
local function spend_on_post(reply)
  local n = #reply
  spend(6 + (#reply[n - 3] + #reply[n - 2]) / 256)
end

-- The `take` (lib/merge.lua) of the store's own pages, for readers of authors' timelines.
local function take_post(reply, reader)
  if not append_post(reply, reader.id, reader.name) then
    return skip_gone(reader)
  end
  spend_on_post(reply)
  return true
end
