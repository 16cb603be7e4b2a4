-- @include time, feed/context, feed/writes/fields, feed/writes/post-events

-- Changes a post of this shard. `sets_body` and `sets_data` are '1' for a field that is to change, and
-- `data` is '' to remove it. A caller who goes on to change the post's links gives the `topics` that it will have.
-- Gives the status: ok | unchanged | empty, if nothing would be left to show.
local function edit_post(id, author, sets_body, body, sets_data, data, topics)
  local post = key('post', id)
  local old = redis.call('HMGET', post, 'body', 'data')
  local old_body, old_data = old[1], old[2] or ''
  body, data = sets_body == '1' and body or old_body, sets_data == '1' and data or old_data
  if body == '' and (data == '' or data == 'null') then
    return 'empty'
  elseif body == old_body and data == old_data and not topics then
    return 'unchanged'
  end
  announce_post('post.updated', id, author, topics)
  redis.call('HSET', post, 'body', body, 'editedAt', digits(server_time()))
  put_field(post, 'data', data)
  return 'ok'
end
