// Fills a feed store of one shard as release 782ac24 stored it, with more than a fixture could hold.

export const ROOT = 'feed:{0}:'

const FILL = `
local root, first, last, each, living_every, likes = KEYS[1], unpack(cjson.decode(ARGV[1]))
for number = first, last do
  local author = 'a' .. number
  redis.call('HSET', root .. 'user:' .. author, 'handle', author, 'createdAt', 0, 'life', 'f')
  redis.call('ZADD', root .. 'following:reader', 0, author)
  redis.call('ZADD', root .. 'followers:' .. author, 0, 'reader')
  for serial = number * each, (number + 1) * each - 1 do
    local id, life = 'p' .. serial, serial + 1 .. '-0'
    redis.call('ZADD', root .. 'posts:' .. author, serial, id)
    if serial % living_every == 0 then
      redis.call('HSET', root .. 'post:' .. id, 'authorId', author, 'createdAt', serial, 'body', 'Hello')
    end
    if likes > 0 and serial % likes == 0 then
      redis.call('HSET', root .. 'post:' .. id, 'life', life)
      redis.call('HSET', root .. 'life:' .. life, 'id', id, 'author', author, 'claim', '', 'reactions', '{"like":1}')
      redis.call('ZADD', root .. 'marked:' .. life .. '\\tlike', serial, 'reader')
      redis.call('ZADD', root .. 'marks:reader', 0, life .. '\\tlike')
    end
  end
  redis.call('ZADD', root .. 'newest', (number + 1) * each - 1, author)
end
redis.call('HSET', root .. 'user:reader', 'handle', 'reader', 'createdAt', 0, 'life', 'f')`

/**
 * Gives the user `reader` that many `authors` to follow, named a0 and up, with `each` posts, named p0 and up by time. One
 * post in `livingEvery` has not expired, and the reader likes one in `likedEvery`.
 */
export async function fillOldStore(server, { authors, each, livingEvery = 1, likedEvery = 0 }) {
  const step = Math.ceil(20_000 / each)
  for (let first = 0; first < authors; first += step) {
    const settings = [first, Math.min(first + step, authors) - 1, each, livingEvery, likedEvery]
    await server.cli('EVAL', FILL, 1, ROOT, JSON.stringify(settings))
  }
}
