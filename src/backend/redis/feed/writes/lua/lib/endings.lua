-- @include feed/context, feed/cleanup

-- For a post with a generation whose hash is gone. A reply leaves its parent's list and count at once. Nothing else of it
-- can be seen any more, since every read goes through the post's hash.
local function end_life(id, author, generation)
  local parent = redis.call('HGET', key('life', generation), 'parent')
  if parent then
    local siblings, entry = key('replies', parent), parent .. '\t' .. generation
    redis.call('ZREM', siblings, id)
    redis.call('ZREM', key('replied', author), entry)
    redis.call('ZREM', root .. 'replied', entry)
    if redis.call('EXISTS', key('life', parent)) == 1 then
      redis.call('HSET', key('life', parent), 'replies', redis.call('ZCARD', siblings))
    end
  end
  Cleanup.add(ctx, 'life', generation)
end
