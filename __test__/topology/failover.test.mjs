import assert from 'node:assert/strict'
import { once } from 'node:events'
import { connect, createServer } from 'node:net'
import { describe, it } from 'node:test'
import { createClient } from 'feedwire'
import { startCluster } from '../support/redis-cluster.mjs'
import { startSentinels, untilFollowing } from '../support/redis-sentinel.mjs'
import { startRedis } from '../support/redis-server.mjs'
import { replicated, startTraffic } from '../support/traffic.mjs'
import { until } from '../support/wait.mjs'

const STREAM = 'orders'

function open(t, options) {
  const client = createClient(options)
  t.after(() => client.disconnect())
  return client
}

/** Runs `fault` under load. What had reached the replica must survive, and the work must go on there by itself. */
async function assertSurvives(t, client, primary, replica, fault) {
  const traffic = await startTraffic(t, client, STREAM)
  await traffic.more()
  const safe = await replicated(primary, replica, STREAM)
  await fault()
  // As it promotes a replica, a Sentinel cuts that server's connections.
  await until(async () => (await replica.cli('ROLE').catch(() => []))[0] === 'master', {
    timeout: 60_000,
    interval: 100,
  })
  const inherited = await replica.cli('XLEN', STREAM)
  await until(async () => (await replica.cli('XLEN', STREAM)) >= inherited + 50, { timeout: 60_000, interval: 100 })
  await traffic.more()
  const stored = await traffic.finish(replica)
  assert.deepEqual(stored.slice(0, safe.length), safe)
  assert.ok(stored.includes(traffic.accepted.at(-1)))
  await until(() => client.isReady)
  return { traffic, stored }
}

const freeze = (server) => process.kill(server.pid, 'SIGSTOP')

describe('behind Sentinels', { concurrency: true }, () => {
  it('follows the replica when the primary dies', async (t) => {
    const { primary, replica, options, stop } = await startSentinels({ withReplica: true, downAfter: 1500 })
    t.after(stop)
    await assertSurvives(t, open(t, options), primary, replica, () => primary.kill())
  })

  it('leaves a primary that still answers, when the Sentinel that it was watching has gone too', async (t) => {
    const { primary, replica, sentinels, options, stop } = await startSentinels({ withReplica: true, count: 2 })
    t.after(stop)
    const [known, other] = sentinels
    await until(async () => (await known.cli('SENTINEL', 'SENTINELS', options.name)).length === 1, { interval: 100 })
    await assertSurvives(t, open(t, { ...options, sentinels: [known.url] }), primary, replica, async () => {
      await known.kill()
      await other.cli('SENTINEL', 'FAILOVER', options.name)
    })
  })
})

describe('on a Cluster', () => {
  async function setUp(t, options) {
    const cluster = await startCluster({
      replicas: 1,
      nodeTimeout: 1500,
      args: ['--cluster-replica-validity-factor', 0],
    })
    t.after(() => cluster.stop())
    const master = await cluster.ownerOf(STREAM)
    const replica = cluster.replicas[cluster.masters.indexOf(master)]
    // The only node that the client is told of is the one that will fail.
    return { master, replica, client: open(t, { cluster: [master.url], ...options }) }
  }

  it('follows the replica when a master dies', async (t) => {
    const { client, master, replica } = await setUp(t)
    await assertSurvives(t, client, master, replica, () => master.kill())
  })

  it('leaves a frozen master without waiting for commandTimeout', async (t) => {
    const { client, master, replica } = await setUp(t, { commandTimeout: '10m' })
    await assertSurvives(t, client, master, replica, () => freeze(master))
  })

  it('loses nothing that it accepted in a planned failover', async (t) => {
    const { client, master, replica } = await setUp(t)
    const { traffic, stored } = await assertSurvives(t, client, master, replica, () =>
      replica.cli('CLUSTER', 'FAILOVER'),
    )
    const lost = traffic.accepted.filter((n) => !stored.includes(n))
    assert.deepEqual(lost, [])
  })
})

it('finds the new primary when the one behind its address is demoted', async (t) => {
  const primary = await startRedis({ args: ['--repl-diskless-sync-delay', 0] })
  const replica = await startRedis({ args: ['--replicaof', '127.0.0.1', primary.port] })
  t.after(() => Promise.all([primary.stop(), replica.stop()]))
  await untilFollowing(replica)

  // Like a provider's DNS name, it sends new connections to the new primary and leaves the old ones alone.
  let current = primary
  const endpoint = createServer((client) => {
    const server = connect(current.port, '127.0.0.1')
    client.on('error', () => server.destroy())
    server.on('error', () => client.destroy())
    client.pipe(server).pipe(client)
  })
  await once(endpoint.listen(0, '127.0.0.1'), 'listening')
  t.after(() => void endpoint.close())

  await assertSurvives(t, open(t, { host: '127.0.0.1', port: endpoint.address().port }), primary, replica, async () => {
    await replica.cli('REPLICAOF', 'NO', 'ONE')
    current = replica
    await primary.cli('REPLICAOF', '127.0.0.1', replica.port)
  })
})
