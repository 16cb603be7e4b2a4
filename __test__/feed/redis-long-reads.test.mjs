// Pages that one script cannot reach: behind expired posts, among many followees, or among posts of the same time.
import assert from 'node:assert/strict'
import { after, before, describe, test } from 'node:test'
import { createClient, openFeedStore } from 'feedwire'
import { busyPosts, fillTimelines, listGone, ROOT } from '../support/feed-backlog.mjs'
import { interrupt } from '../support/feed-crash.mjs'
import { idsOf, numbered } from '../support/feed-stores.mjs'
import { createRandom } from '../support/random.mjs'
import { startRedis } from '../support/redis-server.mjs'

const CROWDS = {
  'one author, nearly all of whose posts have expired': { authors: 1, each: 30_000, livingEvery: 997 },
  'many authors, most of whose posts have expired': { authors: 1200, each: 25, livingEvery: 499 },
  'expired posts that share a time': { authors: 300, each: 100, livingEvery: 701, isTied: true },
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

  for (const isTied of [false, true]) {
    test(`any page among many followees is one script${isTied ? ', though all posts share a time' : ''}`, async (t) => {
      const { store, living } = await setUp(t, { authors: 3000, each: 1, livingEvery: 1, isTied })
      for (const at of [0, 1500, 2985]) {
        const read = async () =>
          assert.deepEqual(await store.feed('reader', { before: living[at - 1] }), living.slice(at, at + 20))
        await read()
        assert.equal(await scriptsRunBy(read), 1)
      }
    })
  }

  for (const livingEvery of [1, 13]) {
    for (const authors of [12, 400]) {
      test(`later pages are right among ${authors} followees, when one post in ${livingEvery} is left`, async (t) => {
        const { store, living } = await setUp(t, { authors, each: Math.ceil(4000 / authors), livingEvery })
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
    const { store, living } = await setUp(t, { authors: 5200, each: 1, livingEvery: 1 })
    await listGone(server, busyPosts(20_000, living[0].createdAt))
    for (const at of [0, 20, 2000]) {
      assert.deepEqual(await store.feed('reader', { before: living[at - 1] }), living.slice(at, at + 20))
    }
    assert.deepEqual(await store.feed('reader', { limit: 1000 }), living.slice(0, 1000))
    // The scan that gives up, and three slices of the followees.
    assert.ok((await scriptsRunBy(() => store.feed('reader'))) <= 4)
    const lately = new Date(living[0].createdAt + 19_900)
    assert.equal(await scriptsRunBy(async () => assert.deepEqual(await store.feed('reader', { after: lately }), [])), 1)
  })

  test('a page of 1,000 takes several scripts, and a thread of 500 one', async (t) => {
    const { store, living } = await setUp(t, { authors: 100, each: 11, livingEvery: 1 })
    const me = store.as('reader')
    const home = async () =>
      assert.deepEqual(idsOf((await me.home({ limit: 1000 })).items), idsOf(living.slice(0, 1000)))
    assert.ok((await scriptsRunBy(home)) > 2)

    const reply = (replyTo) => (id, n) => ({
      type: 'post',
      id,
      authorId: `a${n % 100}`,
      body: 'Hi',
      createdAt: n,
      replyTo,
    })
    await store.import(numbered('r', 500).map(reply(living[0].id)))
    const thread = (options) => me.thread(living[0].id, { limit: 1000, ...options })
    assert.deepEqual(idsOf((await thread()).items), numbered('r', 500))
    assert.equal(await scriptsRunBy(thread), 1)

    await store.import([...numbered('s', 600).map(reply('r0')), ...numbered('t', 600).map(reply(living[0].id))])
    await me.react('t300')
    const [first, ...direct] = (await thread({ sort: 'best' })).items
    assert.deepEqual([first.id, first.replies, first.hasMore, direct[0].id], ['r0', [], true, 't300'])
    const last = await thread({ sort: 'best', cursor: (await thread({ sort: 'best' })).next })
    assert.deepEqual([idsOf(last.items), last.next], [numbered('t', 600).slice(500), null])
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
})
