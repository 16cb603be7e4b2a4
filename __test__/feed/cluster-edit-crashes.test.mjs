// On a Cluster a rename, an edit and an import take several steps. These tests stop each after each of its steps.
import assert from 'node:assert/strict'
import { randomUUID } from 'node:crypto'
import { after, before, describe, test } from 'node:test'
import { createClient, openFeedStore } from 'feedwire'
import { interrupt } from '../support/feed-crash.mjs'
import { collect, followRow, postRow, userRow } from '../support/feed-rows.mjs'
import { startCluster } from '../support/redis-cluster.mjs'

// A handle that equals its user's id lies in the user's own shard, and these others lie elsewhere.
const RENAMES = [
  ['the_ada', 'prize'],
  ['ada', 'prize'],
  ['the_ada', 'ada'],
]

describe('a change that stops between the nodes of a Cluster', { concurrency: 4 }, () => {
  let cluster
  before(async () => {
    cluster = await startCluster()
  })
  after(() => cluster.stop())

  /** Calls `check` once for each step that `write` can stop before. ada has `handle` and p1, and bob follows her. */
  async function atEachStep(handle, write, check) {
    for (let steps = 0; ; steps++) {
      const keyPrefix = `${randomUUID()}:`
      const client = createClient({ cluster: cluster.urls, keyPrefix })
      let writer
      try {
        const store = await openFeedStore(client)
        await store.import([userRow('ada', { handle }), userRow('bob'), followRow('bob', 'ada'), postRow('p1', 'ada')])
        writer = await interrupt(cluster, keyPrefix, steps, write)
        if (writer.isDone) return assert.ok(steps > 1, 'the write must span shards')
        await check({ store, writer })
      } finally {
        writer?.crash()
        await client.close()
      }
    }
  }

  /** ada has exactly one of the handles, which nobody else can take, and anybody can take the others. */
  async function assertOneHandle(store, handles) {
    const ada = await store.getUser('ada')
    assert.ok(handles.includes(ada.handle))
    for (const handle of handles) {
      const isHers = handle === ada.handle
      assert.deepEqual(await store.getUserByHandle(handle), isHers ? ada : null)
      const taken = await store.updateUser('bob', { handle }).catch((error) => error.code)
      assert.deepEqual(taken, isHers ? 'handle_taken' : await store.getUserByHandle(handle))
    }
    await store.updateUser('bob', { handle: 'bob' })
    return ada
  }

  for (const [from, to] of RENAMES) {
    const rename = (store) => store.updateUser('ada', { handle: to, data: 'renamed' })

    test(`a rename from ${from} to ${to} is whole or not at all, and a repeat completes it`, async () => {
      const outcomes = new Set()
      await atEachStep(from, rename, async ({ store, writer }) => {
        writer.crash()
        const ada = await assertOneHandle(store, [from, to])
        assert.equal(ada.data, ada.handle === to ? 'renamed' : undefined)
        outcomes.add(ada.handle)
        await rename(store)
        assert.equal((await assertOneHandle(store, [from, to])).handle, to)
      })
      // Only a handle in another shard leaves a step after the commit.
      assert.deepEqual([...outcomes], from === 'ada' ? [from] : [from, to])
    })
  }

  const renameAda = (store) => store.updateUser('ada', { handle: 'prize' })

  test('a stalled rename and a rival for its handle do not both win', () =>
    atEachStep('the_ada', renameAda, async ({ store, writer }) => {
      const codeOf = (call) => call.then(() => 'won').catch((error) => error.code)
      const rival = await codeOf(store.updateUser('bob', { handle: 'prize' }))
      assert.deepEqual([rival, await codeOf(writer.resume())].sort(), ['handle_taken', 'won'])
      const [winner, loser, kept] = rival === 'won' ? ['bob', 'ada', 'the_ada'] : ['ada', 'bob', 'bob']
      assert.equal((await store.getUserByHandle('prize')).id, winner)
      assert.equal((await store.getUserByHandle(kept)).id, loser)
    }))

  test('a stalled rename does not free a handle that its user has taken back', () =>
    atEachStep('the_ada', renameAda, async ({ store, writer }) => {
      for (const handle of ['other', 'the_ada']) await store.updateUser('ada', { handle })
      await writer.resume()
      await assertOneHandle(store, ['the_ada', 'prize', 'other'])
    }))

  test("a stalled rename leaves no handle behind its user's deletion", () =>
    atEachStep('the_ada', renameAda, async ({ store, writer }) => {
      await store.deleteUser('ada')
      await writer.resume().catch(({ code }) => assert.equal(code, 'user_not_found'))
      assert.equal(await store.getUser('ada'), null)
      for (const handle of ['the_ada', 'prize']) await store.updateUser('bob', { handle })
    }))

  const edit = (store) => store.updatePost('p1', { body: 'edited', data: 1 })

  test('an edit never hides its post, and a repeat completes it', () =>
    atEachStep('ada', edit, async ({ store, writer }) => {
      writer.crash()
      const { type, ...post } = postRow('p1', 'ada')
      assert.deepEqual([await store.getPost('p1'), await store.feed('bob')], [post, [post]])
      assert.deepEqual([await edit(store)], await store.feed('bob'))
    }))

  test('a stalled edit brings no deleted post back', () =>
    atEachStep('ada', edit, async ({ store, writer }) => {
      await store.deletePost('p1')
      assert.deepEqual([await writer.resume(), await store.getPost('p1'), await store.feed('bob')], [null, null, []])
    }))

  test('an import of a post is finished by running it again', () => {
    const row = postRow('p2', 'ada', { expiresAt: Date.now() + 3_600_000 })
    const run = (store) => store.import([row])
    return atEachStep('ada', run, async ({ store, writer }) => {
      writer.crash()
      await run(store)
      assert.deepEqual((await collect(store.export())).slice(-2), [postRow('p1', 'ada'), row])
      assert.equal((await store.getPost('p2')).authorId, 'ada')
    })
  })
})
