// The peers' options for a server that is down.
import assert from 'node:assert/strict'
import { describe, it } from 'node:test'
import { createClient } from 'feedwire'
import { freePort } from '../support/ports.mjs'
import { startCluster } from '../support/redis-cluster.mjs'
import { startRedis } from '../support/redis-server.mjs'
import { until } from '../support/wait.mjs'

const next = (client, event) => new Promise((resolve) => client.once(event, resolve))

/** A call that waits for the server outlasts the test. */
function open(t, options) {
  const client = createClient({ commandTimeout: '1h', logger: false, ...options })
  t.after(() => client.disconnect())
  return client
}

describe('while the server is down', { concurrency: true, timeout: 60_000 }, () => {
  for (const options of [{ enableOfflineQueue: false }, { disableOfflineQueue: true }, { maxRetriesPerRequest: 2 }]) {
    for (const isCluster of [false, true]) {
      it(`calls fail with ${JSON.stringify(options)}${isCluster ? ' on a Cluster' : ''}, and then work again`, async (t) => {
        const servers = await (isCluster ? startCluster({ masters: 1 }) : startRedis())
        t.after(() => servers.stop())
        const server = servers.masters?.[0] ?? servers
        const client = open(t, { url: servers.url, cluster: servers.urls, ...options })
        await client.set('k', 'v')
        await Promise.all([next(client, 'error'), server.kill()])
        for (const call of [client.set('k', 'v'), client.createProducer().add('s', { n: 1 }), client.dbSize()].map(
          (call) => assert.rejects(call, { code: 'connection_failed', retryable: true }),
        ))
          await call
        await Promise.all([next(client, 'ready'), server.restart()])
        assert.equal(await client.set('k', 'v'), 'OK')
      })
    }
  }

  it('a strategy paces the attempts, and ends the client with the cause', async (t) => {
    const url = `redis://127.0.0.1:${await freePort()}`
    for (const [optionsFor, counts] of [
      [(retryStrategy) => ({ url, retryStrategy }), [1, 2, 3]],
      [(reconnectStrategy) => ({ url, socket: { reconnectStrategy } }), [0, 1, 2]],
      [(clusterRetryStrategy) => ({ cluster: [url], clusterRetryStrategy }), [1, 2, 3]],
    ]) {
      const seen = []
      const client = open(
        t,
        optionsFor((count) => seen.push(count) < 3 && 1),
      )
      await Promise.all([assert.rejects(client.get('k'), { code: 'connection_failed' }), next(client, 'end')])
      assert.deepEqual(seen, counts)
    }
    for (const options of [{ retryStrategy: null }, { socket: { reconnectStrategy: false } }]) {
      await assert.rejects(open(t, { url, ...options }).connect(), { code: 'connection_failed' })
    }
  })
})

it('connects and pings unasked, if the options say so', async (t) => {
  const server = await startRedis()
  t.after(() => server.stop())
  await next(open(t, { url: server.url, lazyConnect: false, pingInterval: 5 }), 'ready')
  await until(async () => /ping:calls=\d\d/.test(await server.cli('INFO', 'commandstats')))
})

it('is ready while the server loads, without the ready check', async (t) => {
  const slowly = [
    '--key-load-delay',
    100_000,
    '--loading-process-events-interval-bytes',
    1024,
    '--rdbcompression',
    'no',
  ]
  const server = await startRedis({ args: slowly })
  t.after(() => server.stop())
  await server.cli('MSET', ...Array.from({ length: 20 }, (_, n) => [n, 'x'.repeat(2000)]).flat())
  await server.cli('SAVE')
  await server.kill()
  const [eager, patient] = [false, true].map((enableReadyCheck) =>
    open(t, { url: server.url, enableReadyCheck, retryStrategy: () => 10 }),
  )
  await Promise.all([
    assert.rejects(eager.strLen('1'), /LOADING/),
    patient.strLen('1').then((length) => assert.equal(length, 2000)),
    server.restart(),
  ])
})
