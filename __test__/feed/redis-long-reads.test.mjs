// Pages that one script cannot reach: behind expired posts, among many followees, or among posts of the same time.
import assert from 'node:assert/strict'
import { after, before, describe, test } from 'node:test'
import { createClient, openFeedStore } from 'feedwire'
import { fillTimelines, ROOT } from '../support/feed-backlog.mjs'
import { interrupt } from '../support/feed-crash.mjs'
import { idsOf, numbered } from '../support/feed-stores.mjs'
import { createRandom } from '../support/random.mjs'
import { startRedis } from '../support/redis-server.mjs'
import { until } from '../support/wait.mjs'

const CROWDS = {
  'one author, nearly all of whose posts have expired': { authors: 1, each: 30_000, livingEvery: 997 },
  'many authors, most of whose posts have expired': { authors: 1200, each: 25, livingEvery: 499 },
  'followees whose posts share a time': { authors: 2500, each: 3, livingEvery: 1, isTied: true },
  'expired posts that share a time': { authors: 300, each: 100, livingEvery: 701, isTied: true },
  'more followees than can be sorted at once': { authors: 6000, each: 2, livingEvery: 3 },
}

describe('long feed reads on Redis', () => {
  let server
  before(async () => {
    server = await startRedis()
  })
  after(() => server.stop())

  async function setUp(t, crowd) {
    await server.cli('FLUSHALL')
    const living = crowd && (await fillTimelines(server, crowd))
    const client = createClient({ url: server.url, logger: false })
    t.after(() => client.close())
    return { living, store: await openFeedStore(client) }
  }

  async function scriptsRunBy(work) {
    await server.cli('CONFIG', 'RESETSTAT')
    await work()
    const counts = (await server.cli('INFO', 'commandstats')).matchAll(/cmdstat_eval\w*:calls=(\d+)/g)
    return [...counts].reduce((sum, [, calls]) => sum + Number(calls), 0)
  }

  for (const [name, crowd] of Object.entries(CROWDS)) {
    test(`pages are right, in several scripts that write nothing: ${name}`, async (t) => {
      const { store, living } = await setUp(t, crowd)
      await server.cli('CONFIG', 'SET', 'min-replicas-to-write', 1)
      t.after(() => server.cli('CONFIG', 'SET', 'min-replicas-to-write', 0))
      const random = createRandom(name)
      assert.deepEqual(await store.feed('reader'), living.slice(0, 20))
      for (let round = 0; round < 3; round++) {
        const [at, limit] = [random.int(living.length), random.pick([1, 7, 100])]
        assert.deepEqual(
          await store.feed('reader', { before: living[at], limit }),
          living.slice(at + 1, at + 1 + limit),
        )
        assert.deepEqual(await store.feed('reader', { after: living[at], limit }), living.slice(0, at).slice(-limit))
      }
      const [before, after] = [living.at(-12), living.at(-1)]
      assert.deepEqual(await store.feed('reader', { before, after }), living.slice(-11, -1))
      assert.ok((await scriptsRunBy(() => store.feed('reader', { before: living.at(-25) }))) > 1)
    })
  }

  test('a first page among any number of followees is one script', async (t) => {
    const { store, living } = await setUp(t, { authors: 6000, each: 1, livingEvery: 1 })
    assert.deepEqual(await store.feed('reader'), living.slice(0, 20))
    assert.equal(await scriptsRunBy(() => store.feed('reader')), 1)
  })

  for (const livingEvery of [1, 2, 13]) {
    for (const authors of [30, 400, 3000]) {
      test(`later pages are right among ${authors} followees, when one post in ${livingEvery} is left`, async (t) => {
        const { store, living } = await setUp(t, { authors, each: Math.ceil(9000 / authors), livingEvery })
        await server.cli('CONFIG', 'SET', 'min-replicas-to-write', 1)
        t.after(() => server.cli('CONFIG', 'SET', 'min-replicas-to-write', 0))
        const random = createRandom(`${authors} ${livingEvery}`)
        for (let round = 0; round < 8; round++) {
          const [at, limit] = [random.int(random.pick([300, living.length])), random.pick([1, 5, 20, 100])]
          const page = await store.feed('reader', { before: living[at], limit })
          assert.deepEqual(page, living.slice(at + 1, at + 1 + limit))
        }
      })
    }
  }

  test('quiet followees are found beneath busy users, and asking for what is new does not look for them', async (t) => {
    const { store, living } = await setUp(t, { authors: 6000, each: 1, livingEvery: 1 })
    const addBusy = "for n = 1, ARGV[1] do redis.call('ZADD', KEYS[1], ARGV[2] + n, 'busy' .. n) end"
    for (const [busy, scripts] of [
      [4000, 1],
      [20_000, 4],
    ]) {
      await server.cli('EVAL', addBusy, 1, `${ROOT}newest`, busy, living[0].createdAt)
      assert.deepEqual(await store.feed('reader'), living.slice(0, 20))
      assert.deepEqual(await store.feed('reader', { before: living[19] }), living.slice(20, 40))
      assert.equal(await scriptsRunBy(() => store.feed('reader')), scripts)
    }
    const lately = new Date(living[0].createdAt + 19_900)
    assert.equal(await scriptsRunBy(async () => assert.deepEqual(await store.feed('reader', { after: lately }), [])), 1)
  })

  test('large posts make for more scripts, and not for a longer one', async (t) => {
    const { store } = await setUp(t)
    await store.createUser({ id: 'ada', handle: 'ada' })
    const data = 'x'.repeat(60_000)
    const ids = numbered('p', 100)
    await Promise.all(ids.map((id, n) => store.publish({ id, authorId: 'ada', body: 'Hello', data }, -n)))
    assert.deepEqual(idsOf(await store.postsByAuthor('ada', { limit: 100 })), ids)
    assert.ok((await scriptsRunBy(() => store.postsByAuthor('ada', { limit: 100 }))) > 1)
  })

  test('a read goes on rightly although its timeline is cleared between two of its scripts', async (t) => {
    const { living } = await setUp(t, { authors: 1, each: 30_000, livingEvery: 4999 })
    const reader = await interrupt(server, '', 1, (other) => other.feed('reader'))
    t.after(() => reader.crash())
    assert.equal(reader.isDone, false)
    const entries = living.flatMap(({ id, createdAt }) => [createdAt, id])
    await server.cli('DEL', `${ROOT}posts:a0`)
    await server.cli('ZADD', `${ROOT}posts:a0`, ...entries)
    assert.deepEqual(await reader.resume(), living)
  })

  test('a post that is listed as due too early is cleared only at its end', async (t) => {
    const { store } = await setUp(t)
    await store.createUser({ id: 'ada', handle: 'ada' })
    const post = await store.publish({ id: 'p', authorId: 'ada', body: 'Hello', ttl: '1h' })
    const [entry, due] = await server.cli('ZRANGE', `${ROOT}expiring`, 0, 0, 'WITHSCORES')
    await server.cli('ZADD', `${ROOT}expiring`, 1, entry)
    await until(async () => (await server.cli('ZSCORE', `${ROOT}expiring`, entry)) === due)
    assert.deepEqual(await store.postsByAuthor('ada'), [post])
  })
})
