-- Writes a post's hash, whose key is free. `data` and `edited_at` are '' if it has none. `reservation` is that of
-- its id, if that lies in another shard.
local function write_post(hash, author, time, body, data, edited_at, reservation)
  if data == '' then
    redis.call('HSET', hash, 'authorId', author, 'createdAt', time, 'body', body)
  else
    redis.call('HSET', hash, 'authorId', author, 'createdAt', time, 'body', body, 'data', data)
  end
  if edited_at ~= '' then
    redis.call('HSET', hash, 'editedAt', edited_at)
  end
  if reservation then
    redis.call('HSET', hash, 'claim', reservation)
  end
end
