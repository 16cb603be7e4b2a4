import assert from 'node:assert/strict'
import { once } from 'node:events'
import { after, before, describe, it } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { createClient, createCluster, openFeedStore } from 'feedwire'
import { consume, numbered } from '../support/consuming.mjs'
import { startProxy } from '../support/proxy.mjs'
import { startCluster } from '../support/redis-cluster.mjs'
import { startTraffic } from '../support/traffic.mjs'
import { until } from '../support/wait.mjs'

/** Hash tags that start on the first, second and third master. */
const TAGS = ['{b}', '{c}', '{a}']

describe('a Cluster', () => {
  let cluster
  before(async () => {
    cluster = await startCluster({ args: ['--requirepass', 'hunter2'] })
  })
  after(() => cluster?.stop())

  function open(t, options) {
    const client = createClient({ cluster: cluster.urls, password: 'hunter2', ...options })
    t.after(() => client.disconnect())
    return client
  }

  it("is reached through any node that answers, with either peer's options", async (t) => {
    const { port } = cluster.masters[1]
    const silent = await startProxy(cluster.masters[0])
    silent.goSilent({ newOnesToo: true })
    t.after(() => silent.stop())
    for (const client of [
      createCluster({ rootNodes: [{ url: silent.url }, { socket: { port } }], defaults: { password: 'hunter2' } }),
      createClient({ cluster: [`redis://:hunter2@127.0.0.1:${port}`] }),
      createClient({ cluster: ` ${silent.url}, 127.0.0.1:${port}`, password: async () => 'hunter2' }),
    ]) {
      t.after(() => client.disconnect())
      const events = []
      for (const event of ['connect', 'ready', 'error']) client.on(event, () => events.push(event))
      assert.deepEqual(await Promise.all(TAGS.map((tag) => client.set(`${tag}seed`, '1'))), ['OK', 'OK', 'OK'])
      assert.deepEqual([events, client.isReady], [['connect', 'ready'], true])
    }
  })

  it('names a wrong password, and a node that was given as a single server', async (t) => {
    await assert.rejects(open(t, { password: 'wrong' }).get('k'), { code: 'auth_failed' })
    await assert.rejects(open(t, { cluster: undefined, url: cluster.urls[0] }).get('k'), {
      code: 'connection_failed',
      retryable: false,
      message: /node of a Redis Cluster\. Connect with \{ cluster: /,
    })
  })

  it('routes raw commands, with a key or without', async (t) => {
    const client = open(t)
    for (const tag of TAGS) {
      assert.equal(await client.sendCommand(['INCRBY', `${tag}raw`, '2']), 2)
      assert.equal(await client.sendCommand(['EVAL', "return redis.call('GET', KEYS[1])", '1', `${tag}raw`]), '2')
      assert.equal(await client.sendCommand(['OBJECT', 'ENCODING', `${tag}raw`]), 'int')
    }
    assert.equal(await client.sendCommand(['ECHO', 'hello']), 'hello')
    await assert.rejects(client.sendCommand(['MGET', '{a}x', '{b}x']), { message: /^CROSSSLOT.*hash tag/ })
  })

  it('runs a transaction in one slot, and refuses one that spans two', async (t) => {
    const client = open(t)
    for (const tag of TAGS) {
      assert.deepEqual(await client.multi().set(`${tag}t`, '1').get(`${tag}t`).exec(), ['OK', '1'])
    }
    await assert.rejects(client.multi().set('{a}no', '1').set('{b}no', '1').exec(), { message: /^CROSSSLOT/ })
    assert.deepEqual(await Promise.all([client.get('{a}no'), client.get('{b}no')]), [null, null])
  })

  it('lets one consumer listen to streams on every node', async (t) => {
    const client = open(t)
    const streams = TAGS.map((tag) => `${tag}jobs`)
    const { seen, messages } = await consume(client, streams)
    await Promise.all(streams.map((stream) => client.createProducer().addMany(stream, numbered(5))))
    await messages(15)
    for (const [place, stream] of streams.entries()) {
      const handled = seen.filter((entry) => entry.stream === stream).map(({ message }) => message)
      assert.deepEqual([handled, await cluster.masters[place].cli('XLEN', stream)], [numbered(5), 5])
    }
  })

  it('spreads a feed over all masters', async (t) => {
    const store = await openFeedStore(open(t, { keyPrefix: 'spread:' }))
    await Promise.all(numbered(40).map(({ n }) => store.createUser({ id: `u${n}`, handle: `u${n}` })))
    for (const master of cluster.masters) assert.ok((await master.cli('KEYS', 'spread:*')).length > 1)
  })

  it('sends no write twice when a reply is lost, and fails only the commands of that node', async (t) => {
    const [master] = cluster.masters
    const proxy = await startProxy(master)
    t.after(() => proxy.stop())
    const client = open(t, { natMap: { [`127.0.0.1:${master.port}`]: { host: '127.0.0.1', port: proxy.port } } })
    const producer = client.createProducer()
    proxy.dropReplyTo(/XADD/)
    const results = await Promise.allSettled(TAGS.map((tag) => producer.add(`${tag}once`, { n: 1 })))
    const codes = results.map(({ reason }) => reason?.code)
    assert.deepEqual(codes, ['outcome_unknown', undefined, undefined])
    const dropped = proxy.dropReplyTo(/XLEN/)
    assert.deepEqual(await Promise.all(TAGS.map((tag) => client.xLen(`${tag}once`))), [1, 1, 1])
    await dropped
  })

  it('moves a busy stream and its retries to another node, with no failure, loss or repeat', async (t) => {
    const client = open(t, { commandTimeout: '30s' })
    const succeeded = new Set()
    const handler = ({ message }, _stream, { attempt }) => {
      if (message.n % 10 === 0 && attempt === 1) throw new Error('once')
      succeeded.add(message.n)
    }
    const traffic = await startTraffic(t, client, 'moving', { handler, retryTime: 100, claimAfter: '30s' })
    let owner
    for (const _ of [1, 2]) {
      await traffic.more()
      owner = await cluster.migrate('moving', () => sleep(150))
    }
    await traffic.more()
    const stored = await traffic.finish(owner)
    assert.deepEqual([traffic.failures, stored.length], [[], traffic.accepted.length])
    await until(() => succeeded.size === stored.length)
    assert.deepEqual([traffic.events['group-recreated'], traffic.events['entry-lost']], [[], []])
    assert.equal(traffic.seen.length, stored.length + stored.filter((n) => n % 10 === 0).length)
  })

  it('follows ASK for transactions and blocked reads, and waits out TRYAGAIN', async (t) => {
    const client = open(t, { commandTimeout: '30s' })
    await client.xAdd('{m}stream', '1-1', { n: '1' })
    const blocked = client.xRead({ key: '{m}stream', id: '1-1' }, { BLOCK: 1000 })
    let both
    await cluster.migrate('{m}', async (moved) => {
      if (moved === 0) {
        assert.deepEqual(await client.multi().set('{m}new', 'x').get('{m}new').exec(), ['OK', 'x'])
        return
      }
      await blocked
      const [{ messages }] = await client.xRead({ key: '{m}stream', id: '0-0' }, { BLOCK: 1000 })
      assert.equal(messages.length, 1)
      both = client.sendCommand(['MSET', '{m}new', 'y', '{m}absent', 'z'])
      assert.equal(await Promise.race([both, sleep(100, 'waiting')]), 'waiting')
    })
    assert.deepEqual([await both, await client.get('{m}absent')], ['OK', 'z'])
  })

  it('gives up on a migration that does not end, and never sends that write later', async (t) => {
    const client = open(t, { commandTimeout: '1s' })
    await client.set('{s}old', '1')
    await cluster.migrate('{s}', async (moved) => {
      if (moved > 0) return
      const stuck = client.sendCommand(['MSET', '{s}old', '2', '{s}new', '2'])
      await assert.rejects(stuck, { code: 'server_error', retryable: true, message: /^TRYAGAIN/ })
    })
    assert.deepEqual(await client.sendCommand(['MGET', '{s}old', '{s}new']), ['1', null])
  })

  it('reads a large value whole or not at all while its slot moves', async (t) => {
    const client = open(t)
    await cluster.migrate('{v}', async () => {
      await client.sendCommand(['SETRANGE', '{v}value', `${8 << 20}`, 'x'])
      const reading = client.readStream('{v}value')
      await once(reading, 'readable')
      await client.sendCommand(['SETRANGE', '{v}value', `${8 << 20}`, 'y'])
      await assert.rejects(reading.toArray(), { code: 'value_changed' })
    })
  })
})
