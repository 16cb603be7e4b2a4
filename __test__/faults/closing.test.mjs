// A second `close` with a shorter timeout ends the wait of the first, whatever that waits for.
import assert from 'node:assert/strict'
import { describe, it } from 'node:test'
import { createClient, openFeedStore } from 'feedwire'
import { Client } from 'feedwire/om'
import { consume, hang } from '../support/consuming.mjs'
import { startRedis } from '../support/redis-server.mjs'
import { until } from '../support/wait.mjs'

const OPTIONS = { commandTimeout: '1h', logger: false }
const CUT_SHORT = { code: 'client_closed' }

async function closeTwice(closable) {
  const first = closable.close({ timeout: '1h' })
  await new Promise(setImmediate)
  await Promise.all([closable.close({ timeout: 0 }), first])
}

async function start(t) {
  const server = await startRedis()
  const client = createClient({ url: server.url, ...OPTIONS })
  t.after(() => {
    client.disconnect()
    return server.stop()
  })
  return { server, client: await client.connect(), stall: () => server.cli('CLIENT', 'PAUSE', 3_600_000, 'WRITE') }
}

describe('a second close', { timeout: 60_000 }, () => {
  for (const closed of ['client', 'consumer']) {
    it(`of a ${closed} stops waiting for a handler`, async (t) => {
      const { client } = await start(t)
      await client.createProducer().add('jobs', { n: 1 })
      const signals = []
      const handler = (_data, _stream, { signal }) => signals.push(signal) && hang()
      const { consumer, messages } = await consume(client, 'jobs', { handler })
      await messages(1)
      await closeTwice({ client, consumer }[closed])
      assert.equal(signals[0].reason.code, 'client_closed')
    })
  }

  it('of a client stops waiting for a reply, and for a timer runner', async (t) => {
    const { server, client, stall } = await start(t)
    await client.createProducer().add('jobs', { n: 1 }, { delay: 1 })
    await stall()
    client.runTimers('jobs')
    await until(async () => /blocked_clients:1/.test(await server.cli('INFO', 'clients')))
    const rejected = assert.rejects(client.set('a', 1), CUT_SHORT)
    await closeTwice(client)
    await rejected
  })

  it('with a long timeout still waits for replies', async (t) => {
    const { server, client, stall } = await start(t)
    await stall()
    const reply = client.set('a', 1)
    const closed = [client.close(), client.close()]
    await until(async () => /blocked_clients:1/.test(await server.cli('INFO', 'clients')))
    await server.cli('CLIENT', 'UNPAUSE')
    assert.deepEqual(await Promise.all([reply, ...closed]), ['OK', undefined, undefined])
  })

  it('of a feed store reaches its own connection', async (t) => {
    const { server, stall } = await start(t)
    const store = await openFeedStore(server.url)
    await assert.rejects(store.close({ force: true }), { name: 'StoreError', code: 'invalid_option' })
    await stall()
    const rejected = assert.rejects(store.createUser({ id: 'u1', handle: 'sample' }), CUT_SHORT)
    await closeTwice(store)
    await rejected
  })

  it('of an entity client reaches its own connection', async (t) => {
    const { server, stall } = await start(t)
    const client = await new Client().open({ url: server.url, ...OPTIONS })
    await stall()
    const rejected = assert.rejects(client.execute(['SET', 'a', 1]), CUT_SHORT)
    await closeTwice(client)
    await rejected
  })
})
