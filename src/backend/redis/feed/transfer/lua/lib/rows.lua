-- @include time, feed/work, feed/posts

-- Writes the rows of an export into a reply, as `read_row` in export.rs reads them. Each starts with its type.
local Rows = {}

-- An export's parts are kept smaller than pages, so a byte counts as more work here.
local BYTES_PER_UNIT = 32

function Rows.append_post(ctx, reply, post)
  reply[#reply + 1] = 'post'
  Posts.append(ctx, reply, post)
  reply[#reply + 1] = Posts.expires_at(ctx, post) or ''
  Work.spend(ctx, #post.record / BYTES_PER_UNIT)
end

-- The fields are those of `ActRow`.
function Rows.append_act(reply, type, subject, kind, time)
  local n = #reply
  reply[n + 1], reply[n + 2], reply[n + 3], reply[n + 4] = type, subject, kind, time and digits(time) or ''
end

return Rows
