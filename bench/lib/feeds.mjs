// A social graph for the feed scenarios, and the home feed as an ioredis user writes it.
import { createRandom } from '../../__test__/support/random.mjs'
import { keepInFlight } from './work.mjs'

const EPOCH = 1_700_000_000_000
const YEAR = 365 * 86_400_000
const POSTS_EACH = 24
/** Readers choose among this many of the authors. */
const FOLLOWED_POOL = 2500

export const READERS = 10
export const readerId = (index) => `reader${index % READERS}`

/**
 * Stores `authors` authors, and `READERS` users who each follow `followees` of them, chosen at random. Posts have random
 * times within a year. An author outside the pool has one, as new as the newest of `POSTS_EACH` would be: that loads a
 * large graph quickly, and leaves the index of newest posts as it would be with them all.
 */
export async function buildGraph(store, { authors, followees }) {
  const random = createRandom(7)
  const each = (items, call) => keepInFlight({ count: items.length, inFlight: 256 }, (n) => call(items[n]))
  const ids = Array.from({ length: authors }, (_, n) => `a${n}`)
  await each(ids, (id) => store.createUser({ id, handle: id }))

  const pool = ids.slice(0, FOLLOWED_POOL)
  for (let index = 0; index < READERS; index++) {
    const { id } = await store.createUser({ id: readerId(index), handle: readerId(index) })
    const chosen = new Set()
    while (chosen.size < followees) chosen.add(random.pick(pool))
    await each([...chosen], (author) => store.follow(id, author))
  }

  const posts = ids.flatMap((authorId, n) => {
    // The greatest of k random fractions is distributed as the k-th root of one.
    const [count, power] = n < FOLLOWED_POOL ? [POSTS_EACH, 1] : [1, 1 / POSTS_EACH]
    return Array.from({ length: count }, (_, at) => {
      const [id, createdAt] = [`${authorId}-${at}`, EPOCH + Math.floor(random.float() ** power * YEAR)]
      return { type: 'post', id, authorId, body: `Sample post ${id}, about as long as people write them`, createdAt }
    })
  })
  await store.import(posts)
}

/**
 * Reads a page from feedwire's own keys in three pipelined steps: the followees, a page of ids from each one's timeline,
 * and the winners. `roots` are the shards' key prefixes. It ignores ties at the cursor, which the graph does not have.
 */
export async function pipelinedFeed(client, roots, user, { before } = {}, limit = 20) {
  const top = before ? `(${before.createdAt}` : '+inf'
  const inEachShard = (add) =>
    Promise.all(
      roots.map(async (root, shard) => (await add(client.pipeline(), root, shard).exec()).map(([, reply]) => reply)),
    )

  const followees = await Promise.all(roots.map((root) => client.zrange(`${root}following:${user}`, 0, -1)))
  const timelines = await inEachShard((pipeline, root, shard) => {
    for (const id of followees[shard])
      pipeline.zrevrangebyscore(`${root}posts:${id}`, top, '-inf', 'WITHSCORES', 'LIMIT', 0, limit)
    return pipeline
  })

  const candidates = []
  for (const [shard, replies] of timelines.entries()) {
    for (const reply of replies) {
      const rows = reply.flat()
      for (let at = 0; at < rows.length; at += 2) candidates.push({ shard, id: rows[at], time: Number(rows[at + 1]) })
    }
  }
  const winners = candidates.sort((a, b) => b.time - a.time).slice(0, limit)

  const records = await inEachShard((pipeline, root, shard) => {
    for (const winner of winners) if (winner.shard === shard) pipeline.get(`${root}post:${winner.id}`)
    return pipeline
  })
  return winners.map(({ shard, id }) => postOf(id, records[shard].shift()))
}

/** A stored post starts with its author and time, and ends with its body. */
function postOf(id, record) {
  const fields = record.split('\x01')
  return { id, authorId: fields[0], createdAt: Number(fields[1]), body: fields.at(-1) }
}

/** The hash of the script that feedwire sends for a page, which `client`, of ioredis, sees in the slow log. */
export async function feedScriptHash(client, { store, close }) {
  const [, threshold] = await client.config('GET', 'slowlog-log-slower-than')
  await client.config('SET', 'slowlog-log-slower-than', 0)
  await store.feed(readerId(0))
  const log = await client.slowlog('GET', -1)
  await client.config('SET', 'slowlog-log-slower-than', threshold)
  await close()
  const commands = log.map(([, , , words]) => words)
  return commands.find((words) => words[0].startsWith('EVALSHA') && words[5]?.includes(readerId(0)))[1]
}

/** Reads a first page on one server by that script. Its head, in timeline.lua, describes the options and the reply. */
export async function scriptedFeed(client, hash, me, limit = 20) {
  const options = { form: 'post', list: { hasFollowees: true }, window: { limit } }
  const call = JSON.stringify({ me, checksMe: true, isOnlyShard: true, answers: {}, options })
  const reply = await client.evalsha(hash, 2, 'feed:{0}:', 'feed:{0}:newest', call)
  const posts = []
  for (let at = 2; at < reply.length; at += 5) posts.push(postOf(reply[at + 2], reply[at + 3]))
  return posts
}
