// Scripts add, start and complete jobs that are alike as one. Each must still be its own job.
import assert from 'node:assert/strict'
import { it } from 'node:test'
import { defineJob } from 'feedwire'
import { forEachBackend } from '../support/backends.mjs'
import { gatedHandler, jobKeysOf, startWorker } from '../support/jobs.mjs'
import { until } from '../support/wait.mjs'

const task = defineJob({ name: 'task', retries: 0 })
const range = (length) => Array.from({ length }, (_, n) => n)

forEachBackend((backend) => {
  const connect = (t) => backend.connect(t, { logger: false })

  it('starts jobs in the order of their adds, whichever of them are alike', async (t) => {
    const [client, gate] = [connect(t), gatedHandler()]
    const differences = [{}, { headers: { a: 'b' } }, {}, { id: 'own' }, {}, { expiresIn: '1h' }, {}, {}]
    const added = range(40).map((n) => {
      const { id, ...options } = differences[n % differences.length]
      return { input: { n, text: 'x'.repeat(n % 7 === 6 ? 2000 : 1) }, id: id && n, ...options }
    })
    await Promise.all(added.map(({ input, ...options }) => client.jobs(task).add(input, options)))
    await startWorker(client, [[task, gate.handler]], { concurrency: 40 })
    await gate.started(40)
    assert.deepEqual(
      gate.starts.map(({ input, context }) => [input, context.headers]),
      added.map(({ input, headers = {} }) => [input, headers]),
    )
    gate.open()
  })

  it('keeps the time of each add, and each end, of jobs that start together', async (t) => {
    const [client, gate, jobs] = [connect(t), gatedHandler(), []]
    for (const n of range(8)) {
      jobs.push(await client.jobs(task).add(n))
      await backend.pass(client, 2)
    }
    const timesOfAdds = () => Promise.all(jobs.map(async (job) => (await job.status()).addedAt))
    const times = await timesOfAdds()
    assert.equal(new Set(times).size, 8)
    const results = Promise.all(jobs.map((job) => job.result().catch(({ code }) => code)))
    await startWorker(client, [[task, gate.handler]], { concurrency: 8 })
    await gate.started(8)
    await jobs[2].cancel()
    for (const { input, resolve, reject } of gate.starts) {
      if (input === 4) reject(new Error('boom'))
      else resolve(input === 6 ? undefined : `out ${input}`)
    }

    const expected = ['out 0', 'out 1', 'job_cancelled', 'out 3', 'job_failed', 'out 5', undefined, 'out 7']
    assert.deepEqual(await results, expected)
    assert.deepEqual(await Promise.all(jobs.map((job) => job.result().catch(({ code }) => code))), expected)
    assert.deepEqual(await timesOfAdds(), times)
    const { waiting, running, completed } = await client.queue('default').counts()
    assert.deepEqual([waiting, running, completed], [0, 0, 6])
  })

  it('counts each of them against the limits, and leaves nothing after keep', async (t) => {
    const [client, gate] = [connect(t), gatedHandler()]
    const brief = defineJob({ name: 'brief', keep: { completed: 0 } })
    await client.jobs(brief).addMany(range(12).map((input) => ({ input, tenant: 'one' })))
    const worker = await startWorker(client, [[brief, gate.handler]], { concurrency: 12, tenantConcurrency: 5 })
    await gate.started(5)
    const { waiting, running } = await client.queue('default').counts()
    assert.deepEqual([waiting, running], [7, 5])
    gate.open()
    await worker.drain()
    assert.deepEqual(gate.inputs(), range(12))
    await until(async () => (await jobKeysOf(client)).length === 0)
  })
})
