import assert from 'node:assert/strict'
import { it } from 'node:test'
import { defineJob } from 'feedwire'
import { setStage } from '../support/faults.mjs'
import { inState, jobKeysOf, startWorker } from '../support/jobs.mjs'
import { until } from '../support/wait.mjs'

const parent = defineJob({ name: 'parent', keep: { failed: 0 } })
const child = defineJob({ name: 'child', queue: 'children', keep: { failed: '2s' } })
const PATIENT = { timeout: 60_000 }

it('cancels a parent of 10,000 children in short scripts, and leaves no key after keep', async (t) => {
  const { client, server } = await setStage(t)
  await server.cli('CONFIG', 'SET', 'slowlog-log-slower-than', '2000', 'slowlog-max-len', '10000')
  await startWorker(client, [[parent, (_, { step }) => step.callMany('all', child, Array(10_000).fill(0))]])
  const job = await client.jobs(parent).add()
  await inState(job, 'sleeping')
  assert.equal((await client.queue('children').counts()).waiting, 10_000)
  await job.cancel()
  await until(async () => (await client.queue('children').counts()).waiting === 0, PATIENT)

  const ended = new Set()
  const onFailure = (_input, _error, { id, state }) => state === 'cancelled' && ended.add(id)
  await startWorker(client, [[child, () => assert.fail('A cancelled child has run.'), { onFailure }]])
  await until(async () => (await jobKeysOf(client)).length === 0, { ...PATIENT, interval: 100 })
  assert.equal(ended.size, 10_000)

  // The log has times by the clock, so a busy machine makes a few look long. One that did all the work would have no peers.
  const times = (await server.cli('SLOWLOG', 'GET', '-1')).map(([, , micros]) => micros / 1000).sort((a, b) => b - a)
  t.diagnostic(
    `The longest scripts took ${times.slice(0, 3).join(', ')} ms, and the median of those over 2 ms ${times[times.length >> 1]}.`,
  )
  assert.ok((times[0] ?? 0) < 50 || times[0] < times.reduce((sum, time) => sum + time) / 15)
})

it("does not count a cancelled call's children against the limit when the job is retried", async (t) => {
  const { client } = await setStage(t)
  const kept = defineJob({ name: 'kept' })
  await startWorker(client, [[kept, (_, { step }) => step.callMany('most', child, Array(5001).fill(0))]])
  const job = await client.jobs(kept).add()
  await inState(job, 'sleeping')
  await job.cancel()
  await job.retry()
  const { state, error } = await until(async () => {
    const status = await job.status()
    return ['sleeping', 'failed'].includes(status.state) && status
  }, PATIENT)
  assert.deepEqual([state, error], ['sleeping', undefined])
})

it('fails a job at its 10,001st step, and at 32 MiB', async (t) => {
  const { connect } = await setStage(t)
  const client = connect({ logger: false })
  const [big, mib] = [defineJob({ name: 'big' }), 'x'.repeat(2 ** 20 - 2)]
  const handler = (input, { step }) =>
    Promise.all(Array.from({ length: input.count }, () => step.run('one', () => (input.isLarge ? mib : 0)))).then(
      () => 'done',
    )
  await startWorker(client, [[big, handler]])
  const resultOf = async (count, isLarge) => (await client.jobs(big).add({ count, isLarge })).result()
  assert.deepEqual([await resultOf(10_000), await resultOf(32, true)], ['done', 'done'])
  await assert.rejects(resultOf(10_001), /"one#10001" passes a limit: a job may have 10,000 steps/)
  await assert.rejects(resultOf(33, true), /"one#33" passes a limit.*32 MiB/)
})
