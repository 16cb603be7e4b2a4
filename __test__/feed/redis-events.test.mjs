// What only a real server shows of events and subscriptions: connections, outages, permissions and the relay.
import assert from 'node:assert/strict'
import { describe, it } from 'node:test'
import { createClient, openFeedStore } from 'feedwire'
import { readEvents, STREAM, takeIds, useShards } from '../support/feed-events.mjs'
import { refusal } from '../support/feed-stores.mjs'
import { startProcess } from '../support/processes.mjs'
import { startRedis } from '../support/redis-server.mjs'
import { until } from '../support/wait.mjs'

/** ann follows ben. */
async function setUp(t, { args, prepare, options } = {}) {
  const server = await startRedis({ args })
  await prepare?.(server)
  const client = createClient({ url: server.url, ...options })
  t.after(() => client.disconnect())
  t.after(() => server.stop())
  const store = await openFeedStore(client, { events: STREAM, eventsMaxLen: 1000 })
  for (const id of ['ann', 'ben']) await store.createUser({ id, handle: id })
  await store.follow('ann', 'ben')
  return { server, client, store, post: (id) => store.publish({ id, authorId: 'ben', body: 'Hello' }) }
}

const connectionsTo = async (server) => (await server.cli('CLIENT', 'LIST')).trim().split('\n').length - 1
const blockedOn = async (server) => /blocked_clients:1/.test(await server.cli('INFO', 'clients'))

describe('feed events on Redis', () => {
  it('serves any number of subscribers with one more connection, and gives it back', async (t) => {
    const { server, store, post } = await setUp(t)
    const subscriptions = Array.from({ length: 300 }, () => store.subscribe('ann'))
    await post('p1')
    assert.deepEqual(await Promise.all(subscriptions.map((each) => takeIds(each, 1))), Array(300).fill(['p1']))
    await until(() => blockedOn(server))
    await until(async () => (await connectionsTo(server)) === 2)
    for (const subscription of subscriptions) await subscription.return()
    await until(async () => (await connectionsTo(server)) === 1)
  })

  it('carries a subscriber through a crash of the server', async (t) => {
    const { server, store, post } = await setUp(t, { args: ['--appendonly', 'yes', '--appendfsync', 'always'] })
    const subscription = store.subscribe('ann')
    await post('p1')
    await server.kill()
    const taken = takeIds(subscription, 2)
    await server.restart()
    await until(() => store.getUser('ann').catch(() => false))
    await post('p2')
    assert.deepEqual(await taken, ['p1', 'p2'])
  })

  it('tells a subscriber that the stream was deleted', async (t) => {
    const { server, store, post } = await setUp(t)
    const failure = assert.rejects(store.subscribe('ann').next(), refusal('position_lost'))
    await until(() => blockedOn(server))
    await server.cli('DEL', STREAM)
    await post('p1')
    await failure
  })

  it('makes no change whose event cannot be appended', async (t) => {
    const { server, client, store, post } = await setUp(t)
    await post('p1')
    await server.cli('SET', STREAM, 'not a stream')
    const changes = [
      () => post('p2'),
      () => store.deletePost('p1'),
      () => store.createUser({ id: 'cat', handle: 'cat' }),
      () => store.deleteUser('ann'),
      () => store.follow('ben', 'ann'),
      () => store.unfollow('ann', 'ben'),
      () => openFeedStore(client, { events: STREAM }),
    ]
    const dump = async () => Promise.all((await server.cli('KEYS', '*')).sort().map((key) => server.cli('DUMP', key)))
    const before = await dump()
    for (const change of changes) await assert.rejects(change(), /WRONGTYPE/)
    assert.deepEqual(await dump(), before)
  })

  it('keeps events in the outbox while the stream refuses them, then relays them in order', async (t) => {
    const { server, client, post } = await setUp(t, { prepare: useShards })
    await server.cli('SET', STREAM, 'not a stream')
    for (const id of ['p1', 'p2', 'p3']) await post(id)
    await server.cli('DEL', STREAM)
    assert.deepEqual(
      (await readEvents(client, 3)).map(({ message }) => message.postId),
      ['p1', 'p2', 'p3'],
    )
    const outboxes = await server.cli('KEYS', `feed:{*}:outbox:${STREAM}`)
    assert.ok(outboxes.length > 0)
    for (const key of outboxes) await until(async () => (await server.cli('XLEN', key)) === 0)
  })

  it('does not repeat an event whose relay died before it could drop it', async (t) => {
    const { server, client, store } = await setUp(t, { prepare: useShards })
    await store.close()
    const [marks] = await server.cli('KEYS', `${STREAM}:*:relayed`)
    const [outbox] = await server.cli('HKEYS', marks)
    const delivered = await server.cli('XADD', outbox, '*', 'type', 'delivered')
    await server.cli('HSET', marks, outbox, delivered)
    await server.cli('XADD', outbox, '*', 'type', 'waiting')

    await openFeedStore(client, { events: STREAM })
    const types = (await readEvents(client, 4)).map(({ message }) => message.type)
    assert.deepEqual(types.slice(3), ['waiting'])
  })

  for (const [layout, shard] of [['one shard'], ['sixteen shards', useShards]]) {
    it(`works on ${layout} for a user who is limited to a prefix`, async (t) => {
      const prepare = async (server) => {
        await server.cli('ACL', 'SETUSER', 'app', 'on', '>sample', '~app:*', '+@all', '-@dangerous')
        await shard?.(server, 'app:')
      }
      const options = { username: 'app', password: 'sample', keyPrefix: 'app:' }
      const { server, store, post } = await setUp(t, { prepare, options })
      const subscription = store.subscribe('ann')
      await until(() => blockedOn(server))
      await post('p1')
      assert.deepEqual(await takeIds(subscription, 1), ['p1'])
      assert.deepEqual(await server.cli('ACL', 'LOG'), [])
    })
  }

  it('keeps a process alive for as long as it is subscribed', async (t) => {
    const { server, post } = await setUp(t, { prepare: useShards })
    const source = `
      import { openFeedStore } from 'feedwire'
      const store = await openFeedStore('${server.url}', { events: '${STREAM}', eventsMaxLen: 10 })
      for await (const { post } of store.subscribe('ann')) {
        console.log(post.id)
        break
      }
      await store.close()`
    const program = startProcess(process.execPath, ['--input-type=module', '--eval', source])
    await until(() => blockedOn(server))
    await post('p1')
    assert.deepEqual([await program.ended, program.stdout], [{ code: 0, signal: null }, 'p1\n'])
  })
})
