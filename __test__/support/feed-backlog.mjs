// Fills a store of one shard with many authors at once. Its expired posts are not listed, and so never cleared.

const FILL = `
local root, first, last, each, living_every, is_tied = KEYS[1], unpack(cjson.decode(ARGV[1]))
local living = {}
for number = first, last do
  local author, newest = 'a' .. number, 0
  redis.call('HSET', root .. 'user:' .. author, 'handle', author, 'createdAt', 0, 'life', 'f')
  redis.call('ZADD', root .. 'following:reader', 0, author)
  redis.call('ZADD', root .. 'followers:' .. author, 0, 'reader')
  for n = 0, each - 1 do
    local serial = number * each + n
    local id = string.format('01JC0SAMPLE0POST0ID%07d', serial * 7919 % 9999991)
    local time = is_tied and 1700000000000 or 1700000000000 + serial * 104729 % 1000003
    redis.call('ZADD', root .. 'posts:' .. author, time, id)
    newest = math.max(newest, time)
    if living_every > 0 and serial % living_every == 0 then
      redis.call('HSET', root .. 'post:' .. id, 'authorId', author, 'createdAt', time, 'body', 'Hello')
      living[#living + 1] = { id, author, time }
    end
  end
  redis.call('ZADD', root .. 'newest', newest, author)
end
redis.call('HSET', root .. 'user:reader', 'handle', 'reader', 'createdAt', 0, 'life', 'f')
return living`

export const ROOT = 'feed:{0}:'

/**
 * Gives the user `reader` that many `authors` to follow, named a0 and up, with `each` posts. One post in
 * `livingEvery` is still there, or none for 0, and the rest have expired. With `isTied` all have the same time.
 * Resolves with the living posts, newest first.
 */
export async function fillTimelines(server, { authors, each, livingEvery, isTied = false }) {
  const [living, step] = [[], Math.ceil(20_000 / each)]
  for (let first = 0; first < authors; first += step) {
    const settings = [first, Math.min(first + step, authors) - 1, each, livingEvery, isTied]
    living.push(...(await server.cli('EVAL', FILL, 1, ROOT, JSON.stringify(settings))))
  }
  return living
    .map(([id, authorId, createdAt]) => ({ id, authorId, body: 'Hello', createdAt }))
    .sort((a, b) => b.createdAt - a.createdAt || (a.id < b.id ? 1 : -1))
}
