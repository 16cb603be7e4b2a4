// A gateway, such as the one before a serverless function, forgets a connection that idles, and tells neither end.
import assert from 'node:assert/strict'
import { describe, it } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { createClient } from 'feedwire'
import { startProxy } from '../support/proxy.mjs'
import { startCluster } from '../support/redis-cluster.mjs'
import { startRedis } from '../support/redis-server.mjs'
import { storedNumbers } from '../support/traffic.mjs'

const LONG_IDLE = 5200

/** A client that has added the number 0 through a proxy, and has then been idle for long. */
async function idled(t, { isCluster = false } = {}) {
  const servers = await (isCluster ? startCluster({ masters: 1 }) : startRedis())
  const server = servers.masters?.[0] ?? servers
  const proxy = await startProxy(server)
  const mapped = { host: '127.0.0.1', port: proxy.port }
  const target = isCluster ? { cluster: [mapped], natMap: { [`127.0.0.1:${server.port}`]: mapped } } : mapped
  const client = createClient({ ...target, logger: false })
  t.after(async () => {
    client.disconnect()
    await proxy.stop()
    await servers.stop()
  })
  const producer = client.createProducer()
  const add = (n) => producer.add('jobs', { n: `${n}` })
  await add(0)
  await sleep(LONG_IDLE)
  return { server, proxy, client, add, stored: () => storedNumbers(server, 'jobs') }
}

describe('a connection that has long been idle', { concurrency: true }, () => {
  it('is replaced if it has gone silent, and the calls that waited run once, in order', async (t) => {
    const { proxy, client, add, stored } = await idled(t)
    proxy.goSilent()
    const [before, , , after] = await Promise.all([client.xLen('jobs'), add(1), add(2), client.xLen('jobs')])
    assert.deepEqual([before, after, await stored()], [1, 3, [0, 1, 2]])
  })

  it('is replaced if it is cut at the first packet', async (t) => {
    const { proxy, add, stored } = await idled(t)
    proxy.dropReplyTo(/./)
    await add(1)
    assert.deepEqual(await stored(), [0, 1])
  })

  it('is replaced on a Cluster too', async (t) => {
    const { proxy, add, stored } = await idled(t, { isCluster: true })
    proxy.goSilent()
    await Promise.all([add(1), add(2)])
    assert.deepEqual(await stored(), [0, 1, 2])
  })

  it('is kept if it answers, at the cost of one PING', async (t) => {
    const { server, proxy, add, stored } = await idled(t)
    await server.cli('CONFIG', 'RESETSTAT')
    await Promise.all([add(1), add(2)])
    await add(3)
    assert.match(await server.cli('INFO', 'commandstats'), /ping:calls=1,/)
    assert.deepEqual([proxy.accepted, await stored()], [1, [0, 1, 2, 3]])
  })
})
