#!lua flags=no-writes
-- @effect repeatable
-- @include feed/call, feed/reads/merge, feed/reads/replies, feed/reads/views, feed/reads/visibility

-- Reads a page of the direct replies to the call's post.
--
-- Options  `window`
-- Reply: as in lib/merge.lua, with views | missing | elsewhere, reservation
local ctx, options = Call.open(KEYS, ARGV)
local early, parent = Visibility.find_post(ctx)
return early or Merge.page(ctx, options.window, Replies.sources(ctx, parent), function(reply, entry)
  local post = Replies.shown(ctx, parent, entry.id)
  return post and Views.append(ctx, reply, post)
end)
