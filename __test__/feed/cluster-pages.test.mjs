// Pages on a Cluster, where one script on each master reads all the shards that it serves.
import assert from 'node:assert/strict'
import { randomUUID } from 'node:crypto'
import { after, before, describe, test } from 'node:test'
import { createClient, openFeedStore } from 'feedwire'
import { tool } from '../../scripts/lib/tools.mjs'
import { numbered } from '../support/feed-stores.mjs'
import { createRandom } from '../support/random.mjs'
import { startCluster } from '../support/redis-cluster.mjs'
import { until } from '../support/wait.mjs'

// Each kind of server has its own code for a script that crosses slots.
const SERVERS = { 'Redis 8': 'redis-server', 'Redis 7.0': 'redis-server-7.0', Valkey: 'valkey-server' }
const newestFirst = (a, b) => b.createdAt - a.createdAt || (a.id < b.id ? 1 : -1)

for (const [name, server] of Object.entries(SERVERS)) {
  describe(`feed pages on a Cluster of ${name}`, () => {
    let cluster
    before(async () => {
      cluster = await startCluster({ binary: tool(server) })
    })
    after(() => cluster.stop())

    /** `reader` follows two in three of 150 authors, who fill every shard. Many posts share a time. */
    async function setUp(t) {
      const keyPrefix = `${randomUUID()}:`
      const client = createClient({ cluster: cluster.urls, keyPrefix, commandTimeout: '2m' })
      t.after(() => client.disconnect())
      const [store, random, ids] = [await openFeedStore(client), createRandom(5), ['reader', ...numbered('a', 150)]]
      await Promise.all(ids.map((id) => store.createUser({ id, handle: id })))
      const followees = ids.filter((_, n) => n % 3 > 0)
      await Promise.all(followees.map((id) => store.follow('reader', id)))
      const publish = (authorId, n) => store.publish({ id: `${authorId}-${n}`, authorId, body: 'Hi' }, random.int(200))
      const all = await Promise.all(ids.flatMap((id) => [0, 1, 2].map((n) => publish(id, n))))
      const postsBy = (authors) => all.filter(({ authorId }) => authors.includes(authorId)).sort(newestFirst)
      const keyOf = async (ending) => keyPrefix + (await client.keys(`*}:${ending}`))[0]
      return { store, random, keyOf, posts: postsBy(followees), withOwn: postsBy(['reader', ...followees]) }
    }

    /** How many scripts a read ran in the name of `reader`. */
    async function scriptsOf(read) {
      const onAll = (...command) => Promise.all(cluster.masters.map((master) => master.cli(...command)))
      await onAll('CONFIG', 'SET', 'slowlog-log-slower-than', 0, 'slowlog-max-len', 10_000)
      await onAll('SLOWLOG', 'RESET')
      await read()
      const calls = (await onAll('SLOWLOG', 'GET', -1)).flat().map(([, , , words]) => words)
      return calls.filter((words) => words[0].startsWith('EVALSHA') && words[5]?.includes('"me":"reader"')).length
    }

    test('pages are right in both directions, and take one script on each master', async (t) => {
      const { store, random, posts, withOwn } = await setUp(t)
      for (let round = 0; round < 20; round++) {
        const [includeOwn, limit] = [random.chance(0.5), random.pick([1, 5, 20, 100])]
        const list = includeOwn ? withOwn : posts
        const at = random.int(list.length)
        const read = (cursor) => store.feed('reader', { ...cursor, limit, includeOwn })
        assert.deepEqual(await read({ before: list[at] }), list.slice(at + 1, at + 1 + limit))
        assert.deepEqual(await read({ after: list[at] }), list.slice(0, at).slice(-limit))
      }
      assert.deepEqual(await scriptsOf(() => store.feed('reader', { limit: 1 })), 3)
      await assert.rejects(store.feed('nobody'), { code: 'user_not_found' })
    })

    test('a master that has more than its share is asked again', async (t) => {
      const { store } = await setUp(t)
      const burst = numbered('burst', 20).map((id, n) => store.publish({ id, authorId: 'a0', body: 'Hi' }, 999 - n))
      const expected = await Promise.all(burst)
      const scripts = await scriptsOf(async () => assert.deepEqual(await store.feed('reader'), expected))
      assert.equal(scripts, 4)
    })

    test('each round of a home is one script on each master', async (t) => {
      const { store } = await setUp(t)
      await store.as('a0').repost('a2-0', 999)
      const me = store.as('reader')
      const [first] = (await me.home({ limit: 1 })).items
      assert.deepEqual([first.id, first.repostedBy[0].handle], ['a2-0', 'a0'])
      assert.ok((await scriptsOf(() => me.home({ limit: 1 }))) <= 9)
    })

    test('pages are right while a shard migrates, and after one has moved unnoticed', async (t) => {
      const { store, posts, keyOf } = await setUp(t)
      const readsRight = async () => assert.deepEqual(await store.feed('reader'), posts.slice(0, 20))
      const isByMasterAgain = async () => (await scriptsOf(readsRight)) < 16
      const waiting = []
      await cluster.migrate(await keyOf(`post:${posts[0].id}`), () => waiting.push(readsRight()))
      await Promise.all(waiting)
      for (let page = 0; page < 100; page++) await readsRight()
      await until(isByMasterAgain)

      await cluster.migrate(await keyOf(`post:${posts[1].id}`))
      await readsRight()
    })
  })
}
