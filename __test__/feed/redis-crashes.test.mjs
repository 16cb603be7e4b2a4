// With several shards a write takes several steps. These tests stop each write after each of its steps.
import assert from 'node:assert/strict'
import { randomUUID } from 'node:crypto'
import { after, before, describe, test } from 'node:test'
import { createClient, openFeedStore } from 'feedwire'
import { interrupt } from '../support/feed-crash.mjs'
import { recordFormat } from '../support/feed-format.mjs'
import { idsOf } from '../support/feed-stores.mjs'
import { startRedis } from '../support/redis-server.mjs'
import { until } from '../support/wait.mjs'

describe('a feed write that stops between shards', { concurrency: true }, () => {
  let server
  before(async () => {
    server = await startRedis()
  })
  after(() => server.stop())

  /** Calls `check` once for each step that `write` can stop before. ada and bob follow each other, and ada has p1. */
  async function atEachStep(write, check) {
    for (let steps = 0; ; steps++) {
      const keyPrefix = `${randomUUID()}:`
      await recordFormat(server, `${keyPrefix}feed:`, 16)
      const client = createClient({ url: server.url, keyPrefix })
      let writer
      try {
        const store = await openFeedStore(client)
        for (const id of ['ada', 'bob', 'eve']) await store.createUser({ id, handle: `the_${id}` })
        await store.follow('ada', 'bob')
        await store.follow('bob', 'ada')
        await store.publish({ id: 'p1', authorId: 'ada', body: 'hello' })

        writer = await interrupt(server, keyPrefix, steps, write)
        if (writer.isDone) return assert.ok(steps > 2, 'the write must span shards')
        const keysWith = (text) => server.cli('KEYS', `${keyPrefix}feed:*${text}*`)
        await check({ store, client, writer, keysWith, steps })
      } finally {
        writer?.crash()
        await client.close()
      }
    }
  }

  const createZoe = (store) => store.createUser({ id: 'zoe', handle: 'prize' })
  const publishP2 = (store) => store.publish({ id: 'p2', authorId: 'ada', body: 'again' })
  const deleteAda = (store) => store.deleteUser('ada')

  test('createUser shows nothing after a crash, and a repeat completes it', () =>
    atEachStep(createZoe, async ({ store, writer }) => {
      writer.crash()
      assert.equal(await store.getUser('zoe'), null)
      assert.equal(await store.getUserByHandle('prize'), null)
      assert.deepEqual(await createZoe(store), await store.getUserByHandle('prize'))
    }))

  test('a stalled createUser loses its handle to another, and is told so', () =>
    atEachStep(createZoe, async ({ store, writer }) => {
      const rival = await store.createUser({ id: 'rival', handle: 'prize' })
      await assert.rejects(writer.resume(), { code: 'handle_taken' })
      assert.deepEqual(await store.getUserByHandle('prize'), rival)
      assert.equal(await store.getUser('zoe'), null)
    }))

  test('publish shows nothing after a crash, and a repeat completes it', () =>
    atEachStep(publishP2, async ({ store, writer }) => {
      writer.crash()
      assert.equal(await store.getPost('p2'), null)
      assert.deepEqual(idsOf(await store.feed('bob')), ['p1'])
      assert.deepEqual(await publishP2(store), await store.getPost('p2'))
    }))

  test('a stalled publish loses its id to another, and is told so', () =>
    atEachStep(publishP2, async ({ store, writer }) => {
      const rival = await store.publish({ id: 'p2', authorId: 'eve', body: 'mine' })
      await assert.rejects(writer.resume(), { code: 'post_exists' })
      assert.deepEqual(await store.getPost('p2'), rival)
      assert.deepEqual(idsOf(await store.feed('bob')), ['p1'])
    }))

  test("a stalled follow adds no edge after its follower's deletion", () =>
    atEachStep(
      (store) => store.follow('ada', 'eve'),
      async ({ store, writer, keysWith }) => {
        assert.deepEqual(await store.followers('eve'), [])
        await store.deleteUser('ada')
        await assert.rejects(writer.resume(), { code: 'user_not_found' })
        assert.deepEqual(await store.followers('eve'), [])
        assert.deepEqual(await keysWith('ada'), [])
      },
    ))

  test('deletePost is whole or not at all, and a repeat leaves no key', () =>
    atEachStep(
      (store) => store.deletePost('p1'),
      async ({ store, writer, keysWith }) => {
        writer.crash()
        const post = await store.getPost('p1')
        assert.deepEqual(await store.feed('bob'), post ? [post] : [])
        assert.equal(await store.deletePost('p1'), post !== null)
        assert.deepEqual(await keysWith(':p1'), [])
      },
    ))

  test('deleteUser hides everything in its first step, and a repeat or a new store finishes it', () =>
    atEachStep(deleteAda, async ({ store, client, writer, keysWith, steps }) => {
      writer.crash()
      if (await store.getUser('ada')) return assert.deepEqual(await store.followers('bob'), ['ada'])
      assert.equal(await store.getUserByHandle('the_ada'), null)
      assert.equal(await store.getPost('p1'), null)
      assert.deepEqual(await store.feed('bob'), [])
      assert.deepEqual([await store.following('bob'), await store.followers('bob')], [[], []])
      assert.deepEqual(await store.followCounts('bob'), { following: 0, followers: 0 })

      await (steps % 2 ? store.deleteUser('ada') : openFeedStore(client))
      for (const text of ['ada', ':follow', ':unswept']) assert.deepEqual(await keysWith(text), [])
      // If only cleanup tasks were left, a new store leaves them to its clearer.
      await until(async () => (await keysWith(':p1')).length === 0)
    }))

  test('a stalled deleteUser takes nothing from a new user with that id, who inherits nothing', () =>
    atEachStep(deleteAda, async ({ store, writer }) => {
      if (await store.getUser('ada')) return
      const ada = await store.createUser({ id: 'ada', handle: 'the_ada' })
      assert.deepEqual(await store.followCounts('ada'), { following: 0, followers: 0 })
      assert.deepEqual(await store.postsByAuthor('ada'), [])
      await store.follow('ada', 'bob')
      await store.follow('eve', 'ada')
      const post = await store.publish({ id: 'p1', authorId: 'ada', body: 'a new life' })

      assert.equal(await writer.resume(), true)
      assert.deepEqual(await store.getUserByHandle('the_ada'), ada)
      assert.deepEqual(await store.getPost('p1'), post)
      assert.deepEqual(await store.followers('bob'), ['ada'])
      assert.deepEqual(await store.feed('eve'), [post])
    }))
})
