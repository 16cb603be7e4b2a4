import assert from 'node:assert/strict'
import { execFile } from 'node:child_process'
import { createRequire } from 'node:module'
import { describe, it } from 'node:test'
import { inspect, promisify } from 'node:util'
import { createClient, FeedwireError, RedisClient } from 'feedwire'
import { consume, numbered } from '../support/consuming.mjs'
import { startRedis } from '../support/redis-server.mjs'
import { until } from '../support/wait.mjs'

it('gives the same classes to import and require', () => {
  assert.equal(createRequire(import.meta.url)('feedwire').RedisClient, RedisClient)
})

describe('on a server', () => {
  async function setUp(t, options, args) {
    const server = await startRedis({ args })
    const client = createClient({ url: server.url, ...options })
    t.after(async () => {
      client.disconnect()
      await server.stop()
    })
    return { server, client, producer: client.createProducer() }
  }

  it('tells of its life, and refuses calls once closed', async (t) => {
    const { client, producer } = await setUp(t)
    const events = []
    for (const event of ['connect', 'ready', 'end']) client.on(event, () => events.push([event, client.isReady]))
    assert.equal(client.isOpen, false)
    assert.equal(await client.connect(), client)
    await Promise.all([client.close(), client.quit()])
    assert.deepEqual(events, [
      ['connect', false],
      ['ready', true],
      ['end', false],
    ])
    assert.equal(client.isOpen, false)
    await assert.rejects(producer.add('events', { n: 1 }), { code: 'client_closed' })
    await assert.rejects(client.connect(), { code: 'client_closed' })
  })

  it('writes an all-string message as plain fields, under the prefix', async (t) => {
    const { server, producer } = await setUp(t, { keyPrefix: 'app:' })
    const ids = await producer.addMany('events', [
      { name: 'Ünï', age: '3' },
      { name: 'x', age: 3 },
    ])
    assert.deepEqual(await server.cli('XRANGE', 'app:events', '-', '+'), [
      [ids[0], ['name', 'Ünï', 'age', '3']],
      [ids[1], ['name', 'x', 'age', '3', '__feedwire', '{"age":"json"}']],
    ])
  })

  it("runs the entries that another library left pending under the consumer's name first", async (t) => {
    const { server, client, producer } = await setUp(t, { clientName: 'one' })
    await producer.addMany('events', numbered(1200))
    await server.cli('XGROUP', 'CREATE', 'events', 'workers', '0')
    await server.cli('XREADGROUP', 'GROUP', 'workers', 'one', 'COUNT', 1100, 'STREAMS', 'events', '>')
    const { consumer, messages } = await consume(client, 'events')
    assert.deepEqual(await messages(1200), numbered(1200))
    await consumer.close()
    assert.equal((await server.cli('XPENDING', 'events', 'workers'))[0], 0)
    assert.deepEqual(await server.cli('KEYS', '*'), ['events'])
  })

  it('logs in and selects the database', async (t) => {
    const { server, client } = await setUp(t, {}, ['--user', 'app', 'on', '>p@ss:/', '~*', '+@all'])
    const app = client.duplicate({ url: `redis://app:p%40ss%3A%2F@127.0.0.1:${server.port}/5` })
    const wrong = client.duplicate({ username: 'app', password: 'hunter2' })
    t.after(() => Promise.all([app.close(), wrong.close()]))
    await app.createProducer().add('events', { n: 1 })
    assert.match(await server.cli('INFO', 'keyspace'), /db5:keys=1/)
    assert.match(await server.cli('CLIENT', 'LIST'), /user=app/)
    const error = await wrong.connect().catch((thrown) => thrown)
    assert.deepEqual([error instanceof FeedwireError, error.code, error.retryable], [true, 'auth_failed', false])
    assert.doesNotMatch(inspect([error, wrong], { depth: 9, showHidden: true, getters: true }), /hunter2/)
  })

  it('sends what is queued before it closes, and drops it on disconnect', async (t) => {
    const { server, client, producer } = await setUp(t)
    const added = Promise.all(numbered(2000).map((message) => producer.add('events', message)))
    await client.close()
    assert.equal((await added).length, await server.cli('XLEN', 'events'))
    const hasty = client.duplicate()
    const dropped = hasty.createProducer().add('dropped', { n: 1 })
    hasty.disconnect()
    await assert.rejects(dropped, { code: 'client_closed' })
    await until(async () => /connected_clients:1\b/.test(await server.cli('INFO', 'clients')))
  })

  it('rejects while the server is down, never sends that call, and goes on when it is back', async (t) => {
    const { server, client, producer } = await setUp(t, { commandTimeout: '1s' })
    const { messages } = await consume(client, 'events')
    const noticed = new Promise((resolve) => client.once('reconnecting', resolve))
    await server.kill()
    await noticed
    assert.equal(client.isReady, false)
    await assert.rejects(producer.add('events', { n: -1 }), {
      code: 'connection_failed',
      retryable: true,
      message: /127.0.0.1/,
    })
    await Promise.all([server.restart(), until(() => client.isReady)])
    await producer.add('events', { n: 0 })
    assert.deepEqual(await messages(1), [{ n: 0 }])
    assert.equal(await server.cli('XLEN', 'events'), 1)
  })

  it('says that the outcome is unknown when a sent write gets no reply', async (t) => {
    const { server, client, producer } = await setUp(t, { commandTimeout: '1s' })
    await producer.add('events', { n: 0 })
    process.kill(server.pid, 'SIGSTOP')
    const [write, read] = await Promise.allSettled([producer.add('events', { n: 1 }), client.streamExists('events')])
    process.kill(server.pid, 'SIGCONT')
    assert.deepEqual([write.reason.code, write.reason.retryable], ['outcome_unknown', false])
    assert.equal(read.reason.retryable, true)
  })

  it('refuses the calls past the bound on waiting commands, and only those', async (t) => {
    const { server, client, producer } = await setUp(t, { maxQueuedCommands: 10 })
    const results = await Promise.allSettled(numbered(15).map((message) => producer.add('events', message)))
    assert.deepEqual(
      results.map(({ reason }) => reason?.code),
      [...Array(10).fill(undefined), ...Array(5).fill('queue_full')],
    )
    await assert.rejects(producer.addMany('events', numbered(11)), { code: 'queue_full' })
    const narrow = client.duplicate({ maxQueuedBytes: 1000 })
    t.after(() => narrow.close())
    await assert.rejects(narrow.createProducer().add('events', { text: 'x'.repeat(1000) }), { code: 'queue_full' })
    assert.equal(await server.cli('XLEN', 'events'), 10)
  })

  it('reconnects when its server has become read-only', async (t) => {
    const { server, client, producer } = await setUp(t)
    const primary = await startRedis()
    t.after(() => primary.stop())
    await client.connect()
    await server.cli('REPLICAOF', '127.0.0.1', primary.port)
    let isReconnected = false
    client.once('ready', () => {
      isReconnected = true
    })
    await assert.rejects(producer.add('events', { n: 1 }), {
      code: 'server_error',
      retryable: true,
      message: /READONLY/,
    })
    await until(() => isReconnected)
    const clients = async () => (await server.cli('CLIENT', 'LIST', 'TYPE', 'normal')).trim().split('\n')
    await until(async () => (await clients()).every((line) => !line.includes('cmd=xadd')))
  })

  it('has no clock to advance', async (t) => {
    const { client } = await setUp(t)
    await assert.rejects(client.advanceTime('1s'), { code: 'unsupported' })
  })

  it('keeps the process alive while a consumer listens, and no longer', async (t) => {
    const { server } = await setUp(t)
    const program = `
      const client = require('feedwire').createClient(process.argv[1])
      const consumer = client.createConsumer({ group: 'g', retryTime: 300 })
      consumer.listen({ name: 'jobs', executable(_data, _stream, { attempt }) {
        if (attempt === 1) throw new Error('once')
        consumer.close().then(() => console.log('closed'))
      } })
      client.createProducer().add('jobs', { n: 1 })`
    const { stdout } = await promisify(execFile)(process.execPath, ['-e', program, server.url], { timeout: 30_000 })
    assert.equal(stdout, 'closed\n')
  })
})
