// The same pages from Redis and from Kvrocks, which holds other authors' posts too: FEEDWIRE_KVROCKS_POSTS in all.
import { createRandom } from '../../__test__/support/random.mjs'
import { startKvrocks, startRedis } from '../../__test__/support/redis-server.mjs'
import { openIoredis } from '../lib/clients.mjs'
import { communityRows, READERS, readerId, SERVER_CPU, times, userRow } from '../lib/community.mjs'
import { cpuSecondsOf, infoOf, untilIdle } from '../lib/servers.mjs'
import { createWriter } from '../lib/texts.mjs'

const POSTS = Number(process.env.FEEDWIRE_KVROCKS_POSTS ?? 50_000)
const POSTS_EACH = 50
const YEAR = 365 * 86_400_000
/** As docs/sizing.md has them for a server of 1 GB. */
const SETTINGS = ['--rocksdb.block_cache_size', 256, '--rocksdb.write_buffer_size', 32]

/** Their keys sort among the community's, so that a page is spread over the whole database. */
function* otherAuthors(count, { authors, now }, communityPosts) {
  const [random, write] = [createRandom(5), createWriter()]
  const ids = times(Math.ceil(count / POSTS_EACH), (n) => `a${n % authors}_${n}`)
  yield* ids.map(userRow)
  for (let n = 0; n < count; n++) {
    const [id, authorId] = [`p${n % communityPosts}_${n}`, ids[n % ids.length]]
    yield { type: 'post', id, authorId, body: write(140), createdAt: now - random.int(YEAR) }
  }
}

const readHome = async (store, n) => (await store.as(readerId(n)).home()).items.map(({ id, counts }) => [id, counts])

const reading = (place) => async (context) => {
  const url = context.url.split(' ')[place]
  const [store, admin] = [await (await import('feedwire')).openFeedStore(url), await openIoredis(url, {})]
  const cpuSeconds = () => cpuSecondsOf((...words) => admin.call(...words))
  async function run({ count }) {
    const [before, results] = [await cpuSeconds(), []]
    for (let n = 0; n < count; n++) results[n % READERS] = await readHome(store, n)
    return { ms: (((await cpuSeconds()) - before) * 1000) / count, results }
  }
  return { run, close: () => Promise.all([store.close(), admin.quit()]) }
}

/** A large import can stall Kvrocks for seconds, while it compacts. */
async function fill(url, rows, options) {
  const { createClient, openFeedStore } = await import('feedwire')
  const client = createClient({ url, commandTimeout: '2m' })
  await (await openFeedStore(client)).import(rows, options)
  await client.close()
}

const residentMiB = async (server) =>
  (await infoOf((...words) => server.cli(...words), 'memory')).used_memory_rss / 2 ** 20

/** @type {import('../lib/scenario.mjs').Scenario} */
export default {
  title: `a viewer's home of 20, with 200 followees, on Kvrocks with ${POSTS.toLocaleString('en')} posts`,
  unit: 'page',
  rounds: 3,
  workload: ({ quick }) => ({
    now: Date.now(),
    ...(quick
      ? { count: 50, followees: 20, authors: 50, posts: 2000 }
      : { count: 200, followees: 200, authors: 500, posts: POSTS }),
  }),
  contenders: { Kvrocks: reading(0), Redis: reading(1) },
  baseline: 'Redis',
  target: 0.2,
  metric: SERVER_CPU,
  also: [
    {
      title: 'the most memory that Kvrocks had while it was filled and read',
      among: ['Kvrocks'],
      baseline: undefined,
      limit: 1000,
      metric: { label: 'resident MiB', better: 'lower', of: ({ outcome }) => outcome.peakMiB },
    },
  ],

  async startServer() {
    const servers = [await startKvrocks({ args: SETTINGS }), await startRedis()]
    const stop = () => Promise.all(servers.map((server) => server.stop()))
    return { servers, url: servers.map(({ url }) => url).join(' '), peakMiB: 0, stop }
  },

  async prepare({ server, workload }) {
    const [kvrocks] = server.servers
    const rows = communityRows(workload)
    const posts = rows.filter(({ type }) => type === 'post').length
    async function onProgress() {
      server.peakMiB = Math.max(server.peakMiB, await residentMiB(kvrocks))
    }
    for (const { url } of server.servers) await fill(url, rows)
    const others = otherAuthors(workload.posts - posts, workload, posts)
    await fill(kvrocks.url, others, { onProgress })
    // What it has just written is then read from its files, as most data is.
    await kvrocks.restart()
    await untilIdle((...words) => kvrocks.cli(...words))
  },

  async verify({ server, outcome }) {
    outcome.peakMiB = Math.max(server.peakMiB, await residentMiB(server.servers[0]))
    if (outcome.results.flat().length !== READERS * 20) throw new Error('A page was not full.')
    return outcome.results
  },
}
