// Before Redis 7.4, a group's count of read entries reaches neither a replica nor the append-only file.
import assert from 'node:assert/strict'
import { describe, it } from 'node:test'
import { createClient } from 'feedwire'
import { tool } from '../../scripts/lib/tools.mjs'
import { startRedis } from '../support/redis-server.mjs'
import { replicated } from '../support/traffic.mjs'
import { until } from '../support/wait.mjs'

const LENGTH = 11_000
const READ = { drained: LENGTH, early: 1000, late: LENGTH - 1000, middle: LENGTH / 2 }

async function fill(server) {
  const client = createClient({ url: server.url, commandTimeout: '60s' })
  await client.createProducer().addMany('jobs', Array(LENGTH).fill({ n: '1' }))
  for (const [group, count] of Object.entries(READ)) {
    await client.sendCommand(['XGROUP', 'CREATE', 'jobs', group, 0, 'ENTRIESREAD', 0])
    await client.sendCommand(['XREADGROUP', 'GROUP', group, 'c', 'COUNT', count, 'STREAMS', 'jobs', '>'])
  }
  await client.close()
}

for (const name of ['redis-server-7.0', 'redis-server', 'valkey-server']) {
  describe(`the lag on ${name}`, { concurrency: true }, () => {
    async function start(t, ...args) {
      const server = await startRedis({ binary: tool(name), args })
      t.after(() => server.stop())
      return server
    }

    async function assertLags(t, server) {
      const client = createClient({ url: server.url, commandTimeout: '60s', logger: false })
      t.after(() => client.disconnect())
      const { groups } = await client.streamStats('jobs')
      assert.deepEqual(Object.fromEntries(groups.map(({ name, lag }) => [name, lag])), {
        drained: 0,
        early: LENGTH - 1000,
        late: 1000,
        middle: LENGTH / 2,
      })
    }

    it('is exact after a failover', async (t) => {
      const primary = await start(t, '--repl-diskless-sync-delay', 0)
      const replica = await start(t, '--replicaof', '127.0.0.1', primary.port)
      await until(async () => (await replica.cli('INFO', 'replication')).includes('master_link_status:up'))
      await fill(primary)
      await replicated(primary, replica, 'jobs')
      await replica.cli('REPLICAOF', 'NO', 'ONE')
      await assertLags(t, replica)
    })

    it('is exact after a restart from the append-only file', async (t) => {
      const server = await start(t, '--appendonly', 'yes')
      await fill(server)
      await server.restart()
      await assertLags(t, server)
    })
  })
}
