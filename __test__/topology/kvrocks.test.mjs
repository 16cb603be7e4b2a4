// What is peculiar to Apache Kvrocks. The contract suites run on it too.
import assert from 'node:assert/strict'
import { buffer } from 'node:stream/consumers'
import { finished } from 'node:stream/promises'
import { after, before, describe, it } from 'node:test'
import { createClient, defineJob, openFeedStore } from 'feedwire'
import { numbered } from '../support/feed-stores.mjs'
import { startKvrocks } from '../support/redis-server.mjs'
import { allPages } from '../support/viewers.mjs'
import { until } from '../support/wait.mjs'

function connect(t, options) {
  const client = createClient({ logger: false, ...options })
  t.after(() => client.disconnect())
  return client
}

async function ownServer(t, options) {
  const server = await startKvrocks(options)
  t.after(() => server.stop())
  return server
}

describe('Kvrocks', () => {
  let server
  before(async () => {
    server = await startKvrocks()
  })
  after(() => server.stop())

  it('is refused streams, jobs, sinks, large values and SORT, and stores nothing of them', async (t) => {
    const client = connect(t, { url: server.url, keyPrefix: 'refused:' })
    const source = { stream: 'shop', topic: 'orders', partition: 0 }
    const mail = defineJob({ name: 'mail' })
    const calls = {
      job: () => client.jobs(mail).add(),
      worker: () =>
        client
          .createWorker()
          .handle(mail, () => {})
          .start(),
      add: () => client.createProducer().add('orders', { n: 1 }),
      delayed: () => client.createProducer().add('orders', { n: 1 }, { delay: '1h' }),
      listen: () => client.createConsumer({ group: 'workers' }).listen({ name: 'orders', executable() {} }),
      sink: () => client.createSink().write(source, [{ offset: 0, payload: '{}' }]),
      read: () => buffer(client.readStream('video')),
      write: () => finished(client.writeStream('video').end('frames')),
      sort: () => client.loadRelated('shelf', { hash: 'books:*', fields: ['title'], strategy: 'sort' }),
    }
    for (const [name, call] of Object.entries(calls)) {
      await assert.rejects(call, { code: 'unsupported', message: /is Kvrocks/ }, name)
    }
    assert.deepEqual(await server.cli('KEYS', 'refused:*'), [])
  })

  it('is refused a migration, in which its SCAN would miss keys', async (t) => {
    await server.cli('HSET', 'old:feed:format', 'version', 3, 'shards', 1)
    await assert.rejects(openFeedStore(connect(t, { url: server.url, keyPrefix: 'old:' })), {
      code: 'unsupported',
      message: /is Kvrocks.*feed copy/,
    })
    assert.equal(await server.cli('HGET', 'old:feed:format', 'version'), '3')
  })

  it('is refused a database, which it would accept and ignore', async (t) => {
    await assert.rejects(connect(t, { url: `${server.url}/1` }).connect(), {
      code: 'unsupported',
      message: /one database.*keyPrefix/,
    })
  })

  it('reads without the lock that a writing script takes', async (t) => {
    const store = await openFeedStore(connect(t, { url: server.url, keyPrefix: 'reads:' }))
    await store.createUser({ id: 'ann', handle: 'ann' })
    const callsOf = async (name) =>
      Number((await server.cli('INFO', 'commandstats')).match(`cmdstat_${name}:calls=(\\d+)`)?.[1] ?? 0)
    const counts = () => Promise.all(['evalsha_ro', 'exec'].map(callsOf))
    const [reads, writes] = await counts()
    await store.as('ann').home()
    assert.deepEqual(await counts(), [reads + 1, writes])
  })

  it('runs scripts again after the server has dropped them, and gives errors their names', async (t) => {
    const client = connect(t, { url: server.url, keyPrefix: 'flushed:' })
    const store = await openFeedStore(client)
    for (const id of ['ann', 'ben', 'cat']) {
      await store.createUser({ id, handle: id })
      assert.equal((await store.getUser(id)).handle, id)
      await server.cli('SCRIPT', 'FLUSH')
    }
    await client.set('text', 'a')
    await assert.rejects(client.hGet('text', 'field'), { message: /^WRONGTYPE/ })
    await assert.rejects(client.eval("return redis.call('HGET', KEYS[1], 'a')", 1, 'text'), { message: /^WRONGTYPE/ })
  })

  it('takes a password, and no user', async (t) => {
    const { url } = await ownServer(t, { args: ['--requirepass', 'secret'] })
    assert.equal(await connect(t, { url, password: 'secret' }).ping(), 'PONG')
    for (const login of [{}, { password: 'wrong' }, { username: 'app', password: 'secret' }]) {
      await assert.rejects(connect(t, { url, ...login }).connect(), { code: 'auth_failed' }, JSON.stringify(login))
    }
  })

  it('is refused as a cluster', async (t) => {
    const { url, port } = await ownServer(t, { args: ['--cluster-enabled', 'yes'] })
    for (const place of [{ url }, { cluster: [`127.0.0.1:${port}`] }]) {
      await assert.rejects(connect(t, place).connect(), { code: 'unsupported', message: /Kvrocks cluster/ })
    }
  })
})

describe('Kvrocks under kill -9', () => {
  const KILLS = 6
  /** Enough calls in flight that the server is nearly always inside a script. */
  const WRITERS = 40

  it('keeps each write whole or not at all, and all that it has confirmed', async (t) => {
    const server = await ownServer(t)
    for (const prefix of numbered('round', KILLS)) {
      const open = async () => {
        const client = connect(t, { url: server.url, keyPrefix: `${prefix}:` })
        return { client, store: await openFeedStore(client, { events: 'events' }) }
      }
      const writing = await open()
      for (const id of ['ann', 'ben']) await writing.store.createUser({ id, handle: id })
      const [tried, confirmed] = [[], []]
      const writers = numbered('w', WRITERS).map(async (writer) => {
        for (let n = 0; ; n++) {
          const id = `${writer}-${n}`
          tried.push(id)
          await writing.store.as('ann').publish({ id, body: id, topics: ['a', 'b', 'c', 'd', 'z'], mentions: ['ben'] })
          confirmed.push(id)
        }
      })
      const stopped = Promise.allSettled(writers)
      await until(() => confirmed.length > 2 * WRITERS)
      await server.kill()
      writing.client.disconnect()
      await stopped
      await server.restart()

      const { client, store } = await open()
      const stored = (await store.getPosts(tried)).flatMap((post) => (post ? [post.id] : [])).sort()
      const listed = async (read, idOf = ({ id }) => id) => (await allPages(read, 100)).map(idOf).sort()
      const ben = store.as('ben')
      const events = (await client.xRange('events', '-', '+')).flatMap(({ message }) => message.postId ?? [])
      assert.deepEqual(
        {
          lost: confirmed.filter((id) => !stored.includes(id)),
          profile: await listed((page) => ben.posts('ann', page)),
          topic: await listed((page) => ben.topic('z', page)),
          mentions: await listed(
            (page) => ben.notifications(page),
            ({ post }) => post.id,
          ),
          events: [...new Set(events)].sort(),
        },
        { lost: [], profile: stored, topic: stored, mentions: stored, events: stored },
      )
      client.disconnect()
    }
  })
})

it('never leaves a read blocked on Kvrocks, which can crash when such a connection closes', async (t) => {
  const client = connect(t, { url: (await ownServer(t)).url })
  const store = await openFeedStore(client, { events: 'events' })
  await store.createUser({ id: 'ann', handle: 'ann' })
  await store.createUser({ id: 'ben', handle: 'ben' })
  await store.follow('ann', 'ben')
  const subscription = store.subscribe('ann')
  await subscription.ready()
  const waiting = [subscription.next(), client.tail('plain', { from: '0' })[Symbol.asyncIterator]().next()]
  waiting.push(client.xread('BLOCK', 0, 'STREAMS', 'plain', '$'))
  await until(async () => Number(/cmdstat_xread:calls=(\d+)/.exec(await client.info('commandstats'))?.[1]) > 12)
  assert.match(await client.info('clients'), /blocked_clients:0/)

  await store.publish({ id: 'p1', authorId: 'ben', body: 'Hello' })
  await client.xAdd('plain', '1-1', { a: 'b' })
  const [{ value: news }, { value: entry }, [[, [[id]]]]] = await Promise.all(waiting)
  assert.deepEqual([news.post.id, entry.id, id], ['p1', '1-1', '1-1'])
})
