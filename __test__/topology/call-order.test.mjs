// Calls that nobody awaits run in the order in which they were made, whichever scripts the server has seen.
import assert from 'node:assert/strict'
import { describe, it } from 'node:test'
import { createClient, openFeedStore } from 'feedwire'
import { startCluster } from '../support/redis-cluster.mjs'
import { startRedis } from '../support/redis-server.mjs'

const SOURCE = { stream: 'shop', topic: 'orders', partition: 0 }

async function open(t, starting, options) {
  const server = await starting
  const client = createClient({ url: server.url, cluster: server.urls, logger: false, ...options })
  t.after(() => {
    client.disconnect()
    return server.stop()
  })
  const store = await openFeedStore(client)
  for (const id of ['a', 'b']) await store.createUser({ id, handle: `user_${id}` })
  return { server, client, store }
}

/** The first call leaves the server with the script of the last, and without that of the second. */
async function assertEndsUnfollowed(store) {
  await store.unfollow('a', 'b')
  await Promise.all([store.follow('a', 'b'), store.unfollow('a', 'b')])
  assert.equal(await store.isFollowing('a', 'b'), false)
}

describe('the order of calls', { concurrency: true }, () => {
  it('holds on a new server, after its scripts are flushed, and after a reconnection', async (t) => {
    const { server, client, store } = await open(t, startRedis())
    await assertEndsUnfollowed(store)
    await server.cli('SCRIPT', 'FLUSH')
    await assertEndsUnfollowed(store)
    await server.cli('SCRIPT', 'FLUSH')
    await server.cli('CLIENT', 'KILL', 'TYPE', 'normal')
    await client.ping()
    await assertEndsUnfollowed(store)
  })

  it('lets a read see the write before it', async (t) => {
    const { store } = await open(t, startRedis())
    await store.getPost('p')
    const [, post] = await Promise.all([store.publish({ id: 'p', authorId: 'a', body: 'Hello' }), store.getPost('p')])
    assert.equal(post?.body, 'Hello')
  })

  it('holds between a script and a plain command, also within a slot of a Cluster', async (t) => {
    for (const start of [startRedis, startCluster]) {
      const { client } = await open(t, start())
      await client.createProducer().add('jobs', { n: 1 })
      const [stats] = await Promise.all([client.streamStats('jobs'), client.del('jobs')])
      assert.equal(stats.length, 1)
    }
  })

  it('costs one load of a script for each connection', async (t) => {
    const { server, client } = await open(t, startRedis())
    await server.cli('CONFIG', 'RESETSTAT')
    for (let round = 0; round < 3; round++) await Promise.all([client.streamStats('a'), client.streamStats('b')])
    const stats = await server.cli('INFO', 'commandstats')
    assert.match(stats, /script\|load:calls=1,/)
    assert.doesNotMatch(stats, /cmdstat_eval:/)
  })

  it('is not needed for scripts to run: a user may be denied SCRIPT', async (t) => {
    const args = ['--user', 'app', 'on', '>sample', '~*', '+@all', '-script']
    const { client } = await open(t, startRedis({ args }), { username: 'app', password: 'sample' })
    assert.equal((await client.createSink().write(SOURCE, [{ offset: 0, payload: '{}' }])).written, 1)
  })
})
