import assert from 'node:assert/strict'
import { randomUUID } from 'node:crypto'
import { after, before, describe, test } from 'node:test'
import { openFeedStore } from 'feedwire'
import { rowsOf } from '../support/cassandra-rows.mjs'
import { sharedCassandra } from '../support/cassandra-server.mjs'
import { openSkewedStore, skipWithoutSkew } from '../support/skewed-store.mjs'
import { until } from '../support/wait.mjs'

const HOUR = 3_600_000

describe('clocks that differ, on a real Cassandra', () => {
  const options = { prefix: randomUUID(), cassandra: { requestTimeout: '1m' } }
  let server
  let session
  let store
  before(async () => {
    server = await sharedCassandra()
    store = await openFeedStore(server.url, options)
    session = await server.connect({ keyspace: 'feedwire', socketOptions: { readTimeout: 60_000 } })
  })
  after(async () => {
    await store?.close()
    await session?.shutdown()
    await server?.stop()
  })

  let users = 0
  async function newUser(creator = store) {
    const id = `u${users++}`
    await creator.createUser({ id, handle: id })
    return id
  }

  async function assertFollows(follower, followee, expected) {
    const lists = [await store.following(follower), await store.followers(followee)]
    assert.deepEqual(lists, expected ? [[followee], [follower]] : [[], []])
  }

  /** Each makes its calls in turn from two processes. */
  const WRITES = {
    async follows(first, second) {
      const [ada, bob] = [await newUser(first), await newUser(second)]
      await first.follow(bob, ada)
      await second.unfollow(bob, ada)
      await assertFollows(bob, ada, false)
      await first.unfollow(bob, ada)
      await second.follow(bob, ada)
      await assertFollows(bob, ada, true)
    },

    async 'the order and deletion of posts'(first, second) {
      const [authorId, id] = [await newUser(), randomUUID()]
      const earlier = await first.publish({ id, authorId, body: 'earlier' })
      const later = await second.publish({ id: `z${id}`, authorId, body: 'later' })
      assert.deepEqual(await store.postsByAuthor(authorId), [later, earlier])
      assert.equal(await second.deletePost(id), true)
      const again = await first.publish({ id, authorId, body: 'again' })
      assert.deepEqual(await store.postsByAuthor(authorId), [again, later])
    },

    async expiry(first, second) {
      const authorId = await newUser()
      const post = await first.publish({ authorId, body: 'hello', ttl: '10m' })
      assert.equal(await second.expirePost(post.id, '20m'), true)
      assert.deepEqual(await first.postsByAuthor(authorId), [post])
      assert.equal(await first.expirePost(post.id, 1), true)
      await until(async () => (await second.getPost(post.id)) === null)
      assert.deepEqual(await second.postsByAuthor(authorId), [])
    },

    async edits(first, second) {
      const authorId = await newUser()
      const { id } = await first.publish({ authorId, body: 'hello' })
      const earlier = await first.updatePost(id, { body: 'earlier' })
      const later = await second.updatePost(id, { body: 'later' })
      assert.ok(earlier.editedAt <= later.editedAt)
      assert.deepEqual([await store.getPost(id), await store.postsByAuthor(authorId)], [later, [later]])

      await first.updateUser(authorId, { handle: `${authorId}_earlier`, data: 1 })
      const user = await second.updateUser(authorId, { handle: authorId, data: 2 })
      assert.deepEqual([await store.getUserByHandle(authorId), user.data], [user, 2])
    },

    async deleteUser(first, second) {
      const [ada, bob] = [await newUser(first), await newUser()]
      await first.follow(bob, ada)
      await first.follow(ada, bob)
      await first.publish({ authorId: ada, body: 'hello' })
      assert.equal(await second.deleteUser(ada), true)
      assert.deepEqual([await store.followCounts(bob), await store.feed(bob)], [{ following: 0, followers: 0 }, []])
      assert.equal((await first.createUser({ id: ada, handle: ada })).id, ada)
    },
  }

  for (const seconds of [2, 3600, -3600]) {
    test(`the later call wins, with a process ${seconds} s ahead`, { skip: skipWithoutSkew() }, async (t) => {
      const skewed = await openSkewedStore(t, seconds, server.url, options)
      for (const [name, write] of Object.entries(WRITES)) {
        await t.test(name, async () => {
          await write(skewed, store)
          await write(store, skewed)
        })
      }
    })
  }

  for (const lead of [2000, 12 * HOUR]) {
    test(`a call wins over rows whose timestamps are ${lead} ms ahead`, async () => {
      const rows = rowsOf(session, options.prefix)
      const [ada, bob, cy, di] = await Promise.all([newUser(), newUser(), newUser(), newUser()])
      await rows.follow(bob, ada, Date.now() + lead)
      await store.unfollow(bob, ada)
      await assertFollows(bob, ada, false)

      await rows.unfollow(cy, di, Date.now() + lead)
      await store.follow(cy, di)
      await assertFollows(cy, di, true)

      await rows.follow(di, cy, Date.now() + lead)
      await store.deleteUser(di)
      assert.deepEqual(await store.followCounts(cy), { following: 0, followers: 0 })
    })
  }

  test('a write that cannot win says so', async () => {
    const [ada, bob] = [await newUser(), await newUser()]
    await rowsOf(session, options.prefix).follow(bob, ada, Date.now() + 48 * HOUR)
    await assert.rejects(store.unfollow(bob, ada), { code: 'outcome_unknown', message: /over a day ahead/ })
  })

  test('racing follows and unfollows all end, and leave the two lists in agreement', async () => {
    const [ada, bob] = [await newUser(), await newUser()]
    await Promise.all(Array.from({ length: 40 }, (_, n) => store[n % 2 ? 'follow' : 'unfollow'](bob, ada)))
    await assertFollows(bob, ada, await store.isFollowing(bob, ada))
  })
})
