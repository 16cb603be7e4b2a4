// With FEEDWIRE_TOMBSTONE_LIMIT=100000 this runs at the size of a server with default settings.
import assert from 'node:assert/strict'
import { randomUUID } from 'node:crypto'
import { after, before, describe, test } from 'node:test'
import { openFeedStore } from 'feedwire'
import { startCassandraProxy } from '../support/cassandra-proxy.mjs'
import { rowsOf } from '../support/cassandra-rows.mjs'
import { sharedCassandra, TOMBSTONE_LIMIT } from '../support/cassandra-server.mjs'
import { numbered } from '../support/feed-stores.mjs'
import { recordingLogger } from '../support/logger.mjs'
import { until } from '../support/wait.mjs'

const HOUR_AGO = Date.now() - 3_600_000
/** Its own, since other tests scan the shared one. */
const KEYSPACE = `tombstones_${process.pid}`
const inKeyspace = (url) => url.replace(/[^/]*$/, KEYSPACE)
const TIMELINE = 'posts_by_author'

describe('more tombstones than a real Cassandra will cross', () => {
  let server
  let session
  before(async () => {
    server = await sharedCassandra()
    await (await openFeedStore(inKeyspace(server.url), { cassandra: { requestTimeout: '1m' } })).close()
    session = await server.connect({ keyspace: KEYSPACE, socketOptions: { readTimeout: 60_000 } })
  })
  after(async () => {
    await session?.shutdown()
    await server?.stop()
  })

  /** Bob follows ada. */
  async function setUp(t, url = server.url) {
    const [prefix, logger] = [randomUUID(), recordingLogger()]
    const store = await openFeedStore(inKeyspace(url), {
      prefix,
      strict: false,
      cassandra: { requestTimeout: '1m', logger },
    })
    t.after(() => store.close())
    for (const id of ['ada', 'bob']) await store.createUser({ id, handle: id })
    await store.follow('bob', 'ada')
    const rows = rowsOf(session, prefix)
    return {
      store,
      rows,
      logger,
      publish: (id, createdAt) => store.publish({ id, authorId: 'ada', body: id }, createdAt),
      /** Each leaves three tombstones. */
      async expire(count, { timeOf = (n) => HOUR_AGO + n, writtenAt = HOUR_AGO } = {}) {
        const posts = numbered('gone-', count).map((id, n) => ({ id, createdAt: timeOf(n) }))
        await rows.expiring('ada', posts, writtenAt)
        const written = Date.now()
        await until(() => Date.now() > written + 1000)
        assert.equal(await rows.isReadable(TIMELINE, 'ada'), false)
      },
    }
  }

  for (const count of [Math.ceil(TOMBSTONE_LIMIT * 0.34), TOMBSTONE_LIMIT]) {
    test(`a feed finds the posts among ${count} expired ones, and clears the way for later reads`, async (t) => {
      const { store, rows, publish, expire } = await setUp(t)
      const times = [HOUR_AGO + count, HOUR_AGO + (count >> 1), HOUR_AGO - 1, -5]
      const live = await Promise.all(times.map((time, n) => publish(`live-${n}`, time)))
      await expire(count)
      assert.deepEqual(await Promise.all([store.feed('bob'), store.feed('bob')]), [live, live])
      assert.equal(await rows.isReadable(TIMELINE, 'ada'), true)

      const [backdated, newest] = [await publish('backdated', HOUR_AGO + 1), await publish('newest')]
      assert.deepEqual(await store.feed('bob'), [newest, ...live.toSpliced(2, 0, backdated)])
    })

    test(`deleteUser finds the posts behind ${count} expired ones`, async (t) => {
      const { store, publish, expire } = await setUp(t)
      await publish('oldest', 1)
      await expire(count)
      assert.equal(await store.deleteUser('ada'), true)
      assert.deepEqual([await store.getPost('oldest'), await store.feed('bob')], [null, []])
      await store.createUser({ id: 'ada', handle: 'ada' })
      assert.deepEqual([await publish('oldest', 2)], await store.postsByAuthor('ada'))
    })
  }

  for (const direction of ['before', 'after']) {
    test(`paging with ${direction} misses nothing, when all posts share a time`, async (t) => {
      const { store, publish, expire } = await setUp(t)
      const ids = ['😀', 'gone-9x', 'gone-5x', 'gone-1x', 'a']
      const live = await Promise.all(ids.map((id) => publish(id, 7)))
      await expire(TOMBSTONE_LIMIT, { timeOf: () => 7 })
      const pages = []
      for (let cursor = new Date(direction === 'before' ? 8 : 6); cursor; ) {
        const page = await store.postsByAuthor('ada', { limit: 2, [direction]: cursor })
        pages[direction === 'before' ? 'push' : 'unshift'](...page)
        cursor = page.at(direction === 'before' ? -1 : 0)
      }
      assert.deepEqual(pages, live)
      assert.deepEqual(await store.feed('bob'), live)
    })
  }

  test('tombstones that are too fresh to clear are crossed again', async (t) => {
    const { store, rows, publish, expire } = await setUp(t)
    const post = await publish('oldest', 1)
    await expire(TOMBSTONE_LIMIT, { writtenAt: Date.now() + 3_600_000 })
    assert.deepEqual([await store.feed('bob'), await store.feed('bob')], [[post], [post]])
    assert.equal(await rows.isReadable(TIMELINE, 'ada'), false)
  })

  test('a read that not every replica answers gives its posts, deletes nothing, and says so', async (t) => {
    const proxy = await startCassandraProxy(server)
    t.after(() => proxy.stop())
    const { store, rows, logger, publish, expire } = await setUp(t, proxy.url)
    const post = await publish('oldest', 1)
    await expire(TOMBSTONE_LIMIT >> 1)
    // The author is read, then the timeline in vain, and then the timeline at ALL.
    const { value } = await proxy.during(
      (query) => (query === 2 ? 'drop' : 'pass'),
      () => store.postsByAuthor('ada'),
    )
    assert.deepEqual([value, await rows.isReadable(TIMELINE, 'ada')], [[post], false])
    await logger.told(/cassandra_tombstones: /)
  })

  test('a publish that is repeated after its stretch was cleared still lists its post', async (t) => {
    const { store, rows, publish, expire } = await setUp(t)
    const post = { id: 'late', authorId: 'ada', body: 'late', createdAt: HOUR_AGO }
    await rows.unlisted('ada', post, HOUR_AGO)
    await expire(TOMBSTONE_LIMIT >> 1)
    assert.deepEqual(await store.feed('bob'), [])
    await assert.rejects(publish('late', HOUR_AGO), { code: 'post_exists' })
    assert.deepEqual([await store.feed('bob'), await store.getPost('late')], [[post], post])
    assert.equal(await store.deletePost('late'), true)
    assert.deepEqual(await store.feed('bob'), [])
  })

  test('an export crosses expired posts and deleted users, and pages past the users of other stores', async (t) => {
    const { store, rows, publish, expire } = await setUp(t)
    const post = await publish('newest')
    const crowd = numbered('user-', 1500)
    await rows.users(crowd)
    await rowsOf(session, randomUUID()).users(crowd)
    await rows.deletedUsers(numbered('gone-', TOMBSTONE_LIMIT * 4))
    await expire(TOMBSTONE_LIMIT >> 1)

    const [ids, own] = [[], []]
    for await (const user of store.users()) ids.push(user.id)
    assert.deepEqual(ids.sort(), ['ada', 'bob', ...crowd].sort())
    for await (const row of store.export({ userId: 'ada' })) own.push(row)
    assert.deepEqual(own.slice(1), [{ type: 'post', ...post }])
  })

  test('lists, counts, feeds and deleteUser cross ended follows', async (t) => {
    const { store, rows, publish } = await setUp(t)
    const post = await publish('hello')
    const former = numbered('Former|', TOMBSTONE_LIMIT + 100)
    const lists = [
      ['following_by_user', 'bob'],
      ['followers_by_user', 'ada'],
      ['following_by_user', 'ada'],
    ]
    for (const list of lists) {
      await rows.unfollowed(...list, former, HOUR_AGO)
      assert.equal(await rows.isReadable(...list), false)
    }
    assert.deepEqual([await store.feed('bob'), await store.followers('ada')], [[post], ['bob']])
    await store.createUser({ id: 'Former|5', handle: 'back' })
    await store.follow('bob', 'Former|5')
    assert.deepEqual(await store.following('bob'), ['Former|5', 'ada'])
    assert.equal(await store.deleteUser('ada'), true)
    assert.deepEqual(await store.followCounts('bob'), { following: 1, followers: 0 })
  })
})
