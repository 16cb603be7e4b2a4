-- Sets a hash's field, or removes it for '', which is how scripts take an absent value.
local function put_field(hash, name, value)
  if value == '' then
    redis.call('HDEL', hash, name)
  else
    redis.call('HSET', hash, name, value)
  end
end
