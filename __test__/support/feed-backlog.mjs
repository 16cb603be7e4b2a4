// Fills a store of one shard with many authors at once. Its expired posts are not listed, and so never cleared.
import { openFeedStore } from 'feedwire'

export const ROOT = 'feed:{0}:'

/** ARGV: a JSON list of an id, an author and a time for each post that is to be on the timelines, but gone. */
const LIST_GONE = `
for _, post in ipairs(cjson.decode(ARGV[1])) do
  local id, author, time = unpack(post)
  redis.call('ZADD', KEYS[1] .. 'posts:' .. author, time, id)
  redis.call('ZADD', KEYS[1] .. 'all-posts', time, id .. '\\t' .. author)
  redis.call('ZADD', KEYS[1] .. 'newest', 'GT', time, author)
end`
const PER_SCRIPT = 1000

/** Puts posts on their timelines that are not stored, as expired ones are until they are cleared. */
export async function listGone(server, posts) {
  for (let from = 0; from < posts.length; from += PER_SCRIPT) {
    const some = posts.slice(from, from + PER_SCRIPT).map((post) => [post.id, post.authorId, `${post.createdAt}`])
    await server.cli('EVAL', LIST_GONE, 1, ROOT, JSON.stringify(some))
  }
}

/**
 * Gives the user `reader` that many `authors` to follow, named a0 and up, with `each` posts. One post in
 * `livingEvery` is still there, and the rest have expired. With `isTied` all have the same time.
 * Resolves with the living posts, newest first.
 */
export async function fillTimelines(server, { authors, each, livingEvery, isTied = false }) {
  const ids = Array.from({ length: authors }, (_, n) => `a${n}`)
  const posts = Array.from({ length: authors * each }, (_, serial) => ({
    id: `01JC0SAMPLE0POST0ID${`${(serial * 7919) % 9_999_991}`.padStart(7, '0')}`,
    authorId: ids[Math.floor(serial / each)],
    body: 'Hello',
    createdAt: 1_700_000_000_000 + (isTied ? 0 : (serial * 104_729) % 1_000_003),
  }))
  const living = posts.filter((_, serial) => serial % livingEvery === 0)
  const store = await openFeedStore(server.url)
  await store.import([
    ...['reader', ...ids].map((id) => ({ type: 'user', id, handle: id })),
    ...ids.map((followeeId) => ({ type: 'follow', followerId: 'reader', followeeId })),
    ...living.map((post) => ({ type: 'post', ...post })),
  ])
  await store.close()
  await listGone(
    server,
    posts.filter((_, serial) => serial % livingEvery > 0),
  )
  return living.sort((a, b) => b.createdAt - a.createdAt || (a.id < b.id ? 1 : -1))
}

/** Posts by that many authors whom nobody follows, each later than `time`. */
export const busyPosts = (count, time) =>
  Array.from({ length: count }, (_, n) => ({ id: `busy${n}`, authorId: `busy${n}`, createdAt: time + 1 + n }))
