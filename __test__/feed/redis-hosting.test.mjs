// The feed store on servers that can do less than usual: one that refuses writes, and a Cluster that moves a shard.
import assert from 'node:assert/strict'
import { randomUUID } from 'node:crypto'
import { after, before, describe, test } from 'node:test'
import { createClient, openFeedStore } from 'feedwire'
import { STREAM, takeIds, useShards } from '../support/feed-events.mjs'
import { FORMAT_VERSION } from '../support/feed-format.mjs'
import { numbered } from '../support/feed-stores.mjs'
import { startCluster } from '../support/redis-cluster.mjs'
import { startRedis } from '../support/redis-server.mjs'
import { until } from '../support/wait.mjs'
import { WRITE_REFUSALS } from '../support/write-refusals.mjs'

describe('a feed store on a server that refuses writes', { concurrency: true }, () => {
  async function setUp(t, shards) {
    const server = await startRedis()
    if (shards > 1) await useShards(server)
    const open = (options) => {
      const client = createClient({ url: server.url, logger: false })
      t.after(() => client.disconnect())
      return openFeedStore(client, { events: STREAM, eventsMaxLen: 100, ...options })
    }
    t.after(() => server.stop())
    return { server, open }
  }

  for (const [name, refuse] of Object.entries(WRITE_REFUSALS)) {
    for (const shards of [1, 16]) {
      test(`opens, reads and keeps its subscribers under ${name}, with ${shards} shards`, async (t) => {
        const { server, open } = await setUp(t, shards)
        const store = await open()
        const [ann, ben] = await Promise.all(['ann', 'ben'].map((id) => store.createUser({ id, handle: `the_${id}` })))
        await store.follow('ann', 'ben')
        const early = store.subscribe('ann')
        const post = await store.publish({ id: 'p1', authorId: 'ben', body: 'Hello' })
        const { eventId } = (await early.next()).value
        await store.publish({ id: 'p2', authorId: 'ben', body: 'Brief', ttl: 1 })
        await until(async () => !(await store.getPost('p2')))
        const heard = takeIds(early, 1)

        const accept = await refuse(server)
        await server.cli('SCRIPT', 'FLUSH')
        const late = await open()
        for (const each of [store, late]) {
          assert.deepEqual([await each.feed('ann'), await each.postsByAuthor('ben')], [[post], [post]])
          assert.deepEqual([await each.getUser('ann'), await each.getUserByHandle('the_ben')], [ann, ben])
          assert.deepEqual([await each.following('ann'), await each.followers('ben')], [['ben'], ['ann']])
          assert.deepEqual(await each.followCounts('ann'), { following: 1, followers: 0 })
          assert.deepEqual([await each.getPost('p1'), await each.isFollowing('ann', 'ben')], [post, true])
          await assert.rejects(each.publish({ authorId: 'ben', body: 'Refused' }), { retryable: true })
        }
        const heardLate = takeIds(late.subscribe('ann', { after: eventId }), 1)
        await until(async () => /blocked_clients:2/.test(await server.cli('INFO', 'clients')))

        await accept()
        await store.publish({ id: 'p3', authorId: 'ben', body: 'Again' })
        assert.deepEqual([(await heard).at(-1), await heardLate].flat(), ['p3', 'p3'])
      })
    }
  }

  test('a new store opens too, and records its format once it can', async (t) => {
    const { server, open } = await setUp(t, 1)
    const accept = await WRITE_REFUSALS.NOREPLICAS(server)
    const store = await open()
    assert.equal(await store.getUser('ann'), null)
    await assert.rejects(store.createUser({ id: 'ann', handle: 'ann' }), { retryable: true })
    await accept()
    await store.createUser({ id: 'ann', handle: 'ann' })
    assert.deepEqual(await server.cli('HMGET', 'feed:format', 'version', 'shards'), [`${FORMAT_VERSION}`, '1'])
  })
})

describe('a feed store on a Cluster that moves one of its shards', () => {
  let cluster
  before(async () => {
    cluster = await startCluster()
  })
  after(() => cluster.stop())

  test('only the calls that need the shard wait, and they get their answers', async (t) => {
    const keyPrefix = `${randomUUID()}:`
    const client = createClient({ cluster: cluster.urls, keyPrefix, commandTimeout: '2m' })
    t.after(() => client.disconnect())
    const store = await openFeedStore(client, { events: STREAM })
    const ids = numbered('u', 20)
    await Promise.all(ids.map((id) => store.createUser({ id, handle: id })))
    const rootOf = async (id) => (await client.keys(`*:account:${id}`))[0].replace(/account:.*/, '')
    const [moving, ...roots] = await Promise.all(ids.map(rootOf))
    const [mover, [author, reader, fan]] = [ids[0], ids.slice(1).filter((_, n) => roots[n] !== moving)]
    await Promise.all([store.follow(reader, author), store.follow(fan, author), store.follow(fan, mover)])
    const far = await store.publish({ id: author, authorId: author, body: 'Elsewhere' }, 1)
    const near = await store.publish({ id: mover, authorId: mover, body: 'On the move' }, 2)

    const waiting = []
    let answered = 0
    await cluster.migrate(keyPrefix + moving, async () => {
      // These come first, so that the others would be behind them in the slot's queue.
      for (const call of [store.feed(fan), store.postsByAuthor(mover), store.following(fan)]) {
        waiting.push(call.finally(() => answered++))
      }
      const other = await openFeedStore(client, { events: STREAM })
      assert.deepEqual(await other.feed(reader), [far])
      assert.deepEqual(await store.following(reader), [author])
      assert.deepEqual(await store.followers(author), [reader, fan].sort())
      assert.deepEqual(await store.followCounts(reader), { following: 1, followers: 0 })
      const subscription = store.subscribe(reader)
      await store.publish({ id: reader, authorId: author, body: 'Live' })
      assert.deepEqual(await takeIds(subscription, 1), [reader])
      await Promise.all([subscription.return(), store.deletePost(reader), other.close()])
      assert.equal(answered, 0)
    })
    const answers = await Promise.all(waiting)
    assert.ok(answers.length > 9, 'the shard must move in several steps')
    for (const [n, answer] of answers.entries()) {
      assert.deepEqual(answer, [[near, far], [near], [mover, author].sort()][n % 3])
    }
  })
})
