import assert from 'node:assert/strict'
import { it } from 'node:test'
import { createClient, defineJob } from 'feedwire'
import { Redis } from 'ioredis'
import { gatedHandler, startWorker } from '../support/jobs.mjs'
import { startRedis } from '../support/redis-server.mjs'
import { until } from '../support/wait.mjs'

it('has a worker with a backlog wait for new jobs too, since that read can outlast the backlog', async (t) => {
  const server = await startRedis()
  const client = createClient({ url: server.url, logger: false })
  const monitor = await new Redis(server.url, { lazyConnect: true }).monitor()
  t.after(() => {
    for (const connection of [client, monitor]) connection.disconnect()
    return server.stop()
  })
  const reads = []
  monitor.on('monitor', (_, words) => words[0] === 'XREAD' && words.includes('BLOCK') && reads.push(words))

  const task = defineJob({ name: 'task' })
  await client.jobs(task).addMany(Array.from({ length: 20 }, (_, input) => ({ input })))
  await startWorker(client, [[task, gatedHandler().handler]], { concurrency: 1 })
  await until(() => reads.length >= 2)
  for (const words of reads) assert.ok(words.includes('feedwire:jobs:default'), words.join(' '))
})
