#!lua flags=no-writes
-- @effect repeatable
-- @include feed/context, feed/call, feed/reads/views, feed/reads/visibility

-- Reads a post as a viewer sees it.
--
-- ARGV  as in `Visibility.find_post`
-- Reply: ok, the view | missing | elsewhere, reservation
local early, post = Visibility.find_post(Call.read(ctx, ARGV[1]))
return early or Views.append(ctx, { 'ok' }, post)
