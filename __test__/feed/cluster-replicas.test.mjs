// Pages that are read from a Cluster's replicas.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { createClient, openFeedStore } from 'feedwire'
import { idsOf, numbered } from '../support/feed-stores.mjs'
import { startCluster } from '../support/redis-cluster.mjs'

async function hasRunScripts(node) {
  return (await node.cli('INFO', 'commandstats')).includes('cmdstat_evalsha')
}

test('replicas serve pages only if asked to, and the masters stand in for one that is down', async (t) => {
  const cluster = await startCluster({ replicas: 1 })
  t.after(() => cluster.stop())
  const open = (options) => {
    const client = createClient({ cluster: cluster.urls, logger: false })
    t.after(() => client.disconnect())
    return openFeedStore(client, options)
  }
  const [plain, authors] = [await open(), numbered('a', 40)]
  await plain.import([
    ...['reader', ...authors].map((id) => ({ type: 'user', id, handle: id })),
    ...authors.map((followeeId) => ({ type: 'follow', followerId: 'reader', followeeId })),
    ...authors.map((id, n) => ({ type: 'post', id, authorId: id, body: 'Hi', createdAt: -n })),
  ])
  async function assertPages(store) {
    for (let round = 0; round < 4; round++) {
      assert.deepEqual(idsOf((await store.as('reader').home()).items), authors.slice(0, 20))
    }
    for (let round = 0; round < 2; round++) assert.deepEqual(idsOf(await store.feed('reader')), authors.slice(0, 20))
  }
  await assertPages(plain)
  assert.deepEqual(await Promise.all(cluster.replicas.map(hasRunScripts)), [false, false, false])

  await cluster.untilReplicated()
  const store = await open({ readFromReplicas: true })
  await assertPages(store)
  assert.deepEqual(await Promise.all(cluster.replicas.map(hasRunScripts)), [true, true, true])
  for (let round = 0; round < 2; round++) await assert.rejects(store.feed('nobody'), { code: 'user_not_found' })

  await cluster.replicas[1].stop()
  await assertPages(store)
})

test('readFromReplicas is refused without a Cluster', async () => {
  await assert.rejects(openFeedStore('memory://', { readFromReplicas: true }), { code: 'unsupported' })
})
