-- @include feed/posts, feed/viewer/call, feed/viewer/privacy, feed/viewer/sight

-- Starts a script about one post, which is found as lib/posts.lua says.
--
-- ARGV[1..3]  the call (lib/call.lua), the post's id, reservation or ''
--
-- Gives the reply to send, or nil, the post and `me`'s sight. For a post that `me` may not see that reply is `missing`,
-- and the post follows all the same, so that `me` can undo what they did.
local function begin_on_post(named)
  local author, elsewhere = find_post(ARGV[2], ARGV[3])
  if not author and elsewhere[1] == 'elsewhere' then
    return elsewhere
  end
  local early = begin(ARGV[1], named)
  if early then
    return early
  end
  local post, sight = author and post_at(ARGV[2]), sight_of(me)
  local is_seen = sight.sees(post)
  if privacy_question() then
    return privacy_question()
  end
  return not is_seen and { 'missing' } or nil, post, sight
end
