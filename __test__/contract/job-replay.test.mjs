import assert from 'node:assert/strict'
import { once } from 'node:events'
import { it } from 'node:test'
import { defineJob, UnrecoverableError } from 'feedwire'
import { forEachBackend } from '../support/backends.mjs'
import { startWorker } from '../support/jobs.mjs'
import { deferred, until } from '../support/wait.mjs'

const part = defineJob({ name: 'part', queue: 'parts' })
const decline = () => Promise.reject(Object.assign(new Error('declined'), { status: 402 }))

forEachBackend((backend) => {
  async function begin(t, handler, { onFailure, ...options } = {}) {
    const client = backend.connect(t, { logger: false })
    const flow = defineJob({ name: 'flow', retries: 0, retryTime: 1, ...options })
    await startWorker(client, [[flow, handler, { onFailure }]])
    return { client, jobs: client.jobs(flow), job: await client.jobs(flow).add('old', { id: 'x' }) }
  }

  it('keeps the winner of a race between a call and a wait', async (t) => {
    const winners = new Set()
    const { client, job } = await begin(t, async (_, { step }) => {
      const [call, wait] = [step.call('part', part, 1), step.waitFor('late', { timeout: '1h' })]
      winners.add(await Promise.race([call, wait]))
      await wait
      await step.sleep('rest', 50)
    })
    await startWorker(client, [[part, () => 'child']])
    await until(() => winners.size > 0)
    await job.send('late')
    await job.result()
    assert.deepEqual([...winners], ['child'])
  })

  it('throws a caught error again in later passes, and after a retry', async (t) => {
    const log = []
    const { job } = await begin(t, async (_, { step }) => {
      await step
        .run('card', () => log.push('card') && decline())
        .catch(({ status }) => step.run(`paypal ${status}`, () => log.push('paypal')))
      await step.sleep('rest', 20)
      await step.run('ship', () => log.push('ship') === 3 && decline())
    })
    await assert.rejects(job.result())
    await job.retry()
    await job.result()
    assert.deepEqual(log, ['card', 'paypal', 'ship', 'ship'])
  })

  it('retries a step whose error is thrown on, as often as retries says', async (t) => {
    let tries = 0
    const handler = (_, { step }) =>
      step
        .run('card', () => ++tries && decline())
        .catch(async (error) => {
          await step.run('tell', () => {})
          throw error
        })
    const { job } = await begin(t, handler, { retries: 2 })
    await assert.rejects(job.result())
    assert.equal(tries, 3)
  })

  it('undoes a step that ends after the timeout, even behind an undo that hangs', async (t) => {
    const log = []
    const handler = async (_, { step }) => {
      await step.run('first', () => {}, { undo: () => log.push('undone') })
      await step.run('late', ({ signal }) => once(signal, 'abort').then(() => 1), {
        undo: () => new Promise(() => log.push('hung')),
      })
    }
    await begin(t, handler, { timeout: 300, onFailure: () => log.push('onFailure') })
    await until(() => log.includes('onFailure'))
    assert.deepEqual([...new Set(log)], ['hung', 'undone', 'onFailure'])
  })

  it('keeps the input of a retried job, and runs it though its onFailure fails for good', async (t) => {
    const [began, gate] = [deferred(), deferred()]
    let passes = 0
    const onFailure = async () => {
      began.resolve()
      await gate.promise
      throw new UnrecoverableError('no')
    }
    const handler = async (input, { step }) => [
      input,
      await step.run('echo', () => input),
      passes++ || (await decline()),
    ]
    const { job, jobs } = await begin(t, handler, { onFailure })
    await began.promise
    await job.retry()
    await jobs.add('new', { id: 'x', ifExists: 'replace' })
    gate.resolve()
    assert.deepEqual(await job.result(), ['old', 'old', 1])
  })

  it("wakes a parent when its child's only worker closes", async (t) => {
    const [began, gate] = [deferred(), deferred()]
    const { client, job } = await begin(t, (_, { step }) => step.call('part', part, 1))
    const worker = await startWorker(client, [[part, () => began.resolve() ?? gate.promise]])
    await began.promise
    const closed = worker.close()
    gate.resolve(7)
    await closed
    assert.equal(await job.result(), 7)
  })
})
