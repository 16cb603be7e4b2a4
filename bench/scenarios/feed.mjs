import assert from 'node:assert/strict'
import { createHash } from 'node:crypto'
import { busyPosts, fillTimelines, listGone, ROOT } from '../../__test__/support/feed-backlog.mjs'
import { startCluster } from '../../__test__/support/redis-cluster.mjs'
import { openIoredis } from '../lib/clients.mjs'
import { buildGraph, feedScriptHash, pipelinedFeed, READERS, readerId, scriptedFeed } from '../lib/feeds.mjs'

/** The shards' tags, from docs/internals/storage-feeds.md. */
const CLUSTER_TAGS = [18, 249, 72, 223, 19, 2, 64, 222, 265, 34, 404, 155, 264, 22, 219, 48]

async function openStore(url, { onCluster }) {
  const { createClient, openFeedStore } = await import('feedwire')
  const client = createClient(onCluster ? { cluster: [url] } : url)
  return { store: await openFeedStore(client), close: () => client.close() }
}

async function startThreeMasters() {
  const cluster = await startCluster()
  return { url: cluster.urls[0], stop: () => cluster.stop() }
}

/** Reads pages one at a time, going round the readers, for `count` tenths of a second. */
function paging(readPage, close) {
  async function run({ count, page }) {
    const cursors = []
    for (let index = 0; index < READERS; index++) {
      for (let turned = 1; turned < page; turned++) {
        cursors[index] = (await readPage(readerId(index), { before: cursors[index] })).at(-1)
      }
    }
    const [pages, startedAt] = [[], performance.now()]
    let read = 0
    for (; read < READERS || performance.now() - startedAt < count * 100; read++) {
      pages[read % READERS] = await readPage(readerId(read), { before: cursors[read % READERS] })
    }
    const ms = (performance.now() - startedAt) / read
    const posts = pages.flat().map(({ id, authorId, body, createdAt }) => [id, authorId, body, createdAt])
    return {
      count: read,
      ms,
      posts: posts.length,
      digest: createHash('sha1').update(JSON.stringify(posts)).digest('hex'),
    }
  }
  return { run, close }
}

const contenders = {
  async feedwire({ url, workload }) {
    const { store, close } = await openStore(url, workload)
    return paging((user, page) => store.feed(user, page), close)
  },

  async ioredis({ url, workload: { onCluster } }) {
    const client = onCluster ? new (await import('ioredis')).Cluster([url]) : await openIoredis(url, {})
    await client.ping()
    const roots = (onCluster ? CLUSTER_TAGS : [0]).map((tag) => `feed:{${tag}}:`)
    return paging(
      (user, page) => pipelinedFeed(client, roots, user, page),
      () => client.quit(),
    )
  },
}

const WITH_SCRIPT = "ioredis with feedwire's script"

async function withScript({ url }) {
  const client = await openIoredis(url, {})
  const hash = await feedScriptHash(client, await openStore(url, {}))
  return paging(
    (user) => scriptedFeed(client, hash, user),
    () => client.quit(),
  )
}

/** @returns {import('../lib/scenario.mjs').Scenario} */
function scenario({ followees, page = 1, authors = 2500, onCluster = false, note = '', ...rest }) {
  const number = (value) => value.toLocaleString('en')
  return {
    title: `page ${page} of a feed: ${number(followees)} followees among ${number(authors)} authors${note}`,
    unit: 'page',
    baseline: 'ioredis',
    workload: ({ quick }) => ({
      page,
      onCluster,
      ...(quick ? { count: 1, followees: 20, authors: 50 } : { count: 8, followees, authors }),
    }),
    metric: { label: 'ms a page', better: 'lower', of: ({ outcome }) => outcome.ms },
    contenders,
    ...(onCluster && { startServer: startThreeMasters }),

    async prepare({ server, workload }) {
      const { store, close } = await openStore(server.url, workload)
      await buildGraph(store, workload)
      await close()
    },

    /** Every contender read the same full pages. */
    verify({ outcome: { posts, digest } }) {
      if (posts !== READERS * 20) throw new Error(`The pages held ${posts} posts.`)
      return digest
    },
    ...rest,
  }
}

/** Where a page lies among 50,000 followees: behind `skipped` of their posts, and beneath `busier` other authors. */
const LAYOUTS = {
  'page 1': { skipped: 0, busier: 0 },
  'page 10': { skipped: 180, busier: 0 },
  'page 1, when 10,000 others have posted since any of them': { skipped: 0, busier: 10_000 },
  'page 1, when 50,000 others have posted since any of them': { skipped: 0, busier: 50_000 },
  'the last page': { skipped: 49_980, busier: 0 },
}

async function timingTheServer({ url }) {
  const { createClient, openFeedStore } = await import('feedwire')
  const client = createClient(url)
  const store = await openFeedStore(client)
  async function run({ count }) {
    const before = JSON.parse(await client.get('cursor')) ?? undefined
    await client.sendCommand(['CONFIG', 'RESETSTAT'])
    let page
    for (let read = 0; read < count; read++) page = await store.feed('reader', { before })
    const [, micros] = String(await client.sendCommand(['INFO', 'commandstats'])).match(
      /evalsha\w*:calls=\d+,usec=(\d+)/,
    )
    return { ms: micros / 1000 / count, page }
  }
  return { run, close: () => client.close() }
}

/** @returns {import('../lib/scenario.mjs').Scenario} */
function manyFollowees() {
  const [first, ...also] = Object.keys(LAYOUTS).map((name) => ({
    title: `a feed of 50,000 followees: ${name}`,
    among: [name],
    limit: 20,
  }))
  let posts
  const skippedBy = (contender) => Math.min(LAYOUTS[contender].skipped, posts.length - 20)
  return {
    ...first,
    also,
    unit: 'page',
    rounds: 3,
    workload: ({ quick }) => (quick ? { count: 1, authors: 50 } : { count: 4, authors: 50_000 }),
    metric: { label: 'ms of server time', better: 'lower', of: ({ outcome }) => outcome.ms },
    contenders: Object.fromEntries(Object.keys(LAYOUTS).map((name) => [name, timingTheServer])),

    async prepare({ server, workload: { authors } }) {
      posts = await fillTimelines(server, { authors, each: 1, livingEvery: 1 })
    },

    async reset({ server, contender }) {
      for (const index of ['newest', 'all-posts']) await server.cli('ZREMRANGEBYSCORE', ROOT + index, 2e12, '+inf')
      await listGone(server, busyPosts(Math.min(LAYOUTS[contender].busier, posts.length), 2e12))
      await server.cli('SET', 'cursor', JSON.stringify(posts[skippedBy(contender) - 1] ?? null))
    },

    verify({ contender, outcome }) {
      assert.deepEqual(outcome.page, posts.slice(skippedBy(contender)).slice(0, 20))
    },
  }
}

export default [
  scenario({ followees: 2000, authors: 500_000, target: 15, rounds: 3 }),
  scenario({
    followees: 200,
    target: 15,
    contenders: { ...contenders, [WITH_SCRIPT]: withScript },
    among: ['feedwire', 'ioredis'],
    also: [
      {
        title: 'the same page, when ioredis runs our script: what the binding adds to the algorithm',
        among: ['feedwire', WITH_SCRIPT],
        baseline: WITH_SCRIPT,
      },
    ],
  }),
  scenario({ followees: 200, page: 10, target: 7 }),
  scenario({ followees: 200, onCluster: true, note: ', on a Cluster of three masters', target: 6 }),
  scenario({ followees: 20, target: 2, rounds: 3 }),
  scenario({ followees: 2000, note: ', the best case, since nearly every author is followed', target: 25, rounds: 3 }),
  manyFollowees(),
]
