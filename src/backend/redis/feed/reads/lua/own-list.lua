#!lua flags=no-writes
-- @effect repeatable
-- @include time, feed/context, feed/call, feed/reads/merge, feed/reads/views, feed/reads/visibility

-- Reads a page of one of `me`'s own lists, in `me`'s shard.
--
-- ARGV  the call (lib/call.lua); 'requests', 'blocking', 'muting' or 'topics'; the window (lib/window.lua)
-- Reply: as in lib/merge.lua, with users or topics
local list = ARGV[2]
local early = Call.begin(Call.read(ctx, ARGV[1]))
if early then
  return early
end
local visibility = Visibility.of(ctx, ctx.me)
return merge_page({ timelines(list, { ctx.me }) }, function(reply, reader)
  if list == 'topics' then
    return Views.append_values(reply, '0', reader.id, 'topic', reader.id:match('\t(.*)'))
  elseif Visibility.finds(ctx, reader.id) and (list ~= 'muting' or visibility.mutes(reader.id)) then
    Views.append_person(ctx, Views.append_values(reply, digits(reader.time), reader.id, 'user'), reader.id)
    return true
  end
end)
