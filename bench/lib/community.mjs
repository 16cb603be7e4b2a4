// A community with reposts, likes and topics, and what reading it costs its servers.
import { createRandom } from '../../__test__/support/random.mjs'
import { startCluster } from '../../__test__/support/redis-cluster.mjs'
import { startRedis } from '../../__test__/support/redis-server.mjs'
import { openIoredis } from './clients.mjs'
import { keepInFlight } from './work.mjs'

const HOUR = 3_600_000
const POSTS_EACH = 10
const TOPICS = 100

export const READERS = 10
export const readerId = (index) => `reader${index % READERS}`

export const times = (count, make) => Array.from({ length: count }, (_, n) => make(n))
export const userRow = (id) => ({ type: 'user', id, handle: id })
export const followRow = (followerId, followeeId) => ({ type: 'follow', followerId, followeeId })

/**
 * Rows for `authors` authors, who have posted over the day before `now`, and for `READERS` users, who each follow
 * `followees` of them and two topics. Half of the posts have a topic, a third have a like and a tenth have a repost.
 */
export function communityRows({ authors, followees, now }) {
  const random = createRandom(7)
  const ids = times(authors, (n) => `a${n}`)
  const posts = times(authors * POSTS_EACH, (n) => ({
    type: 'post',
    id: `p${n}`,
    authorId: ids[n % authors],
    body: `Sample post ${n}, about as long as people write them`,
    createdAt: now - random.int(24 * HOUR),
    ...(random.chance(0.5) && { topics: [`topic${random.int(TOPICS)}`] }),
  }))
  const acts = (type, chance) =>
    posts
      .filter(() => random.chance(chance))
      .map(({ id, createdAt }) => {
        const delay = random.int(Math.min(now - createdAt, HOUR) + 1)
        return { type, userId: random.pick(ids), postId: id, createdAt: createdAt + delay }
      })
  const readers = times(READERS, (index) => {
    const [userId, chosen] = [readerId(index), new Set()]
    while (chosen.size < followees) chosen.add(random.pick(ids))
    const topics = times(2, (n) => ({ type: 'topic', userId, topic: `topic${index * 2 + n}` }))
    return [userRow(userId), ...[...chosen].map((id) => followRow(userId, id)), ...topics]
  })
  return [...ids.map(userRow), ...readers.flat(), ...posts, ...acts('reaction', 1 / 3), ...acts('repost', 0.1)]
}

/** `urls` are those of one server, or of a Cluster's nodes. */
export async function openStore(urls, options) {
  const { createClient, openFeedStore } = await import('feedwire')
  const client = createClient(urls.length > 1 ? { cluster: urls } : urls[0])
  return { store: await openFeedStore(client, options), close: () => client.close() }
}

export async function filling(urls, fill, options) {
  const { store, close } = await openStore(urls, options)
  await fill(store)
  await close()
}

/** Its `url` is that of one server and then those of a Cluster's nodes, with spaces between. */
export async function startBoth({ replicas = 0 } = {}) {
  const [server, cluster] = await Promise.all([startRedis(), startCluster({ replicas })])
  const url = [server, ...cluster.nodes].map((node) => node.url).join(' ')
  return { url, cluster, stop: () => Promise.all([server.stop(), cluster.stop()]) }
}
export const [single, clusterNodes] = [(url) => url.split(' ').slice(0, 1), (url) => url.split(' ').slice(1)]

async function costsOf(server) {
  const info = `${await server.info('cpu')}${await server.info('commandstats')}`
  const sum = (pattern) => [...info.matchAll(pattern)].reduce((total, [, figure]) => total + Number(figure), 0)
  return { ms: sum(/used_cpu_(?:sys|user):(\S+)/g) * 1000, scripts: sum(/cmdstat_eval\w*:calls=(\d+)/g) }
}

/**
 * A contender whose outcome has the CPU time of the busiest server and the scripts of all, each for one `read(store, n)`,
 * and what the last read gave. `setUp(store)` is not counted.
 */
export async function costing(urls, read, options, setUp) {
  const [{ store, close }, ...servers] = await Promise.all([
    openStore(urls, options),
    ...urls.map((url) => openIoredis(url, {})),
  ])
  await setUp?.(store)
  async function run({ count }) {
    const [before, results] = [await Promise.all(servers.map(costsOf)), []]
    await keepInFlight({ count, inFlight: 16 }, async (n) => {
      results[n % READERS] = await read(store, n)
    })
    const after = await Promise.all(servers.map(costsOf))
    const each = (figure) => after.map((costs, at) => (costs[figure] - before[at][figure]) / count)
    return { ms: Math.max(...each('ms')), scripts: each('scripts').reduce((a, b) => a + b), results }
  }
  return { run, close: () => Promise.all([close(), ...servers.map((server) => server.quit())]) }
}

export const SERVER_CPU = { label: 'ms of server CPU', better: 'lower', of: ({ outcome }) => outcome.ms }
