import assert from 'node:assert/strict'
import { setTimeout as sleep } from 'node:timers/promises'
import { startRedis } from '../../__test__/support/redis-server.mjs'
import { deferred, until } from '../../__test__/support/wait.mjs'
import { openFeedwire } from '../lib/clients.mjs'
import { inChunks, smallMessage } from '../lib/work.mjs'

const SLOTS = 10
const SMALL_TENANTS = 20

const startServer = () => startRedis({ args: ['--slowlog-log-slower-than', '500', '--slowlog-max-len', '100000'] })

const lower = (label, field) => ({ label, better: 'lower', of: ({ outcome }) => outcome[field] })

/** `run` gets a client, a kind of job, and a way to add many of it. Its outcome gains the longest script. */
function contender(options, run) {
  return async ({ url }) => {
    const { defineJob } = await import('feedwire')
    const [client, event] = [await openFeedwire(url), defineJob({ name: 'event', ...options })]
    const fill = (count, tenantOf) =>
      inChunks(count, (numbers) =>
        client.jobs(event).addMany(numbers.map((n) => ({ input: smallMessage(n), tenant: tenantOf(n) }))),
      )
    return {
      async run(workload) {
        await client.sendCommand(['SLOWLOG', 'RESET'])
        const outcome = await run({ client, event, fill }, workload)
        const log = await client.sendCommand(['SLOWLOG', 'GET', '-1'])
        return { ...outcome, longestMs: log.reduce((most, [, , micros]) => Math.max(most, micros), 0) / 1000 }
      },
      close: () => client.close(),
    }
  }
}

const usedMemory = async (client) => Number((await client.info('memory')).match(/^used_memory:(\d+)/m)[1])

/** Each small tenant adds a job to a full worker, and counts the large tenant's jobs that start before its own. */
async function passLargeTenant({ client, event, fill }, { count }) {
  const before = await usedMemory(client)
  await fill(count, () => 'large')
  const bytes = ((await usedMemory(client)) - before) / count

  const started = []
  const worker = client.createWorker({ concurrency: SLOTS }).handle(event, (_input, { tenant }) => {
    // Their times differ, so that slots come free one by one.
    return sleep(50 + ((started.push(tenant) * 37) % 50))
  })
  await worker.start()
  await until(() => started.length > SLOTS)
  let passedBy = 0
  for (let n = 0; n < SMALL_TENANTS; n++) {
    await client.jobs(event).add(smallMessage(n), { tenant: `small-${n}` })
    const place = started.length
    await until(() => started.includes(`small-${n}`), { interval: 1 })
    passedBy += Math.max(0, started.indexOf(`small-${n}`) - place)
  }
  await worker.close()
  return { bytes, passedBy: passedBy / SMALL_TENANTS, started: started.length }
}

/** The jobs are kept for no time, so that what is left at the end belongs to their idle tenants. */
const sharedAmong = (tenants) =>
  contender({ keep: { completed: 0 } }, async ({ client, event, fill }, { count }) => {
    const [startedAt, all] = [performance.now(), deferred()]
    await fill(count, (n) => `tenant-${n % tenants}`)
    let handled = 0
    const worker = client.createWorker({ concurrency: 100, tenantConcurrency: 100 })
    await worker.handle(event, () => void (++handled === count && all.resolve())).start()
    await all.promise
    const seconds = (performance.now() - startedAt) / 1000
    await until(async () => Object.values(await client.queue('default').counts()).every((left) => left === 0))
    const sizes = (await client.keys('*')).map((key) => client.sendCommand(['MEMORY', 'USAGE', key, 'SAMPLES', '0']))
    const leftKiB = (await Promise.all(sizes)).reduce((sum, size) => sum + size, 0) / 1024
    await worker.close()
    return { handled, seconds, leftKiB }
  })

const common = { unit: 'job', startServer, reset: ({ server }) => server.cli('FLUSHALL') }

/** @type {import('../lib/scenario.mjs').Scenario[]} */
export default [
  {
    ...common,
    title: "jobs of a tenant with a million waiting that start before another tenant's new one, on average",
    rounds: 1,
    warmUp: 0,
    limit: 1,
    workload: ({ quick }) => ({ count: quick ? 2000 : 1_000_000 }),
    metric: lower('jobs', 'passedBy'),
    also: [
      { title: 'the longest script, with a million jobs waiting', metric: lower('ms', 'longestMs'), limit: 50 },
      { title: "the server's memory for a waiting job, whose input has 110 bytes", metric: lower('bytes', 'bytes') },
    ],
    contenders: { feedwire: contender({}, passLargeTenant) },
    async verify({ server, workload, outcome }) {
      const client = await openFeedwire(server.url)
      const { waiting, completed } = await client.queue('default').counts()
      await client.close()
      assert.deepEqual([waiting + completed, completed], [workload.count + SMALL_TENANTS, outcome.started])
    },
  },
  {
    ...common,
    title: 'add and run 100,000 jobs of as many tenants',
    rounds: 1,
    warmUp: 0.05,
    baseline: 'ten tenants',
    target: 1,
    workload: ({ quick }) => ({ count: quick ? 500 : 100_000 }),
    metric: { label: 'per second', better: 'higher', of: ({ count, outcome }) => count / outcome.seconds },
    also: [
      { title: 'the longest script, with 100,000 tenants', metric: lower('ms', 'longestMs'), limit: 50 },
      { title: 'what the server holds once 100,000 tenants are idle', metric: lower('KiB', 'leftKiB'), limit: 100 },
    ],
    contenders: { '100,000 tenants': sharedAmong(100_000), 'ten tenants': sharedAmong(10) },
    verify: ({ workload, outcome }) => assert.equal(outcome.handled, workload.count),
  },
]
