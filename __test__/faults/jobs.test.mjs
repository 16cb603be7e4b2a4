import assert from 'node:assert/strict'
import { it } from 'node:test'
import { defineJob } from 'feedwire'
import { DURABLE, describeFaults, setStage } from '../support/faults.mjs'
import { gatedHandler, inState, jobKeysOf, startWorker } from '../support/jobs.mjs'
import { until } from '../support/wait.mjs'

const task = defineJob({ name: 'task' })
const many = (count, job) => Array.from({ length: count }, () => job)

describeFaults('jobs', () => {
  it('adds a job once when the reply is lost, and says that it is new', async (t) => {
    const stage = await setStage(t)
    const proxy = await stage.proxy()
    const jobs = stage.connect({ url: proxy.url, logger: false }).jobs(task)
    await jobs.add('first')
    for (const options of [undefined, { id: 'x' }]) {
      const dropped = proxy.dropReplyTo(/"again"/)
      assert.ok((await jobs.add('again', options)).isNew)
      await dropped
    }
    assert.equal((await stage.client.queue('default').counts()).waiting, 3)
  })

  it('runs a job at once, as its first attempt, when the reply to its claim is lost', async (t) => {
    const stage = await setStage(t)
    const proxy = await stage.proxy()
    const attempts = []
    const worker = stage.connect({ url: proxy.url, logger: false })
    await startWorker(worker, [[task, (_, { attempt }) => attempts.push(attempt)]], { claimAfter: '1h', maxStalls: 0 })
    const dropped = proxy.dropReplyWith(/"precious"/)
    await (await stage.client.jobs(task).add('precious')).result()
    await dropped
    assert.deepEqual(attempts, [1])
  })

  it("stores a step and a child's report once when their replies are lost", async (t) => {
    const stage = await setStage(t)
    const proxy = await stage.proxy()
    const [child, ran] = [defineJob({ name: 'child', queue: 'children' }), []]
    const handler = async (_, { step }) => [
      await step.run('one', () => ran.push('step')),
      await step.call('two', child),
    ]
    await startWorker(stage.connect({ url: proxy.url, logger: false }), [
      [task, handler],
      [child, () => ran.push('child')],
    ])
    const dropped = [/"name":"run:one"/, /"parent":\{/, /"child":"/].map((pattern) => proxy.dropReplyTo(pattern))
    assert.deepEqual(await (await stage.client.jobs(task).add()).result(), [1, 2])
    await Promise.all(dropped)
    assert.deepEqual(ran, ['step', 'child'])
  })

  it('answers waiters whose jobs ended while they were cut off and the events were lost', async (t) => {
    const stage = await setStage(t)
    const proxy = await stage.proxy()
    const jobs = await stage
      .connect({ url: proxy.url, logger: false, commandTimeout: 500 })
      .jobs(task)
      .addMany(many(50, { input: 1 }))
    const results = Promise.all(jobs.map((job) => job.result()))
    const events = await until(async () => (await stage.client.keys('*:events'))[0])
    proxy.goSilent({ newOnesToo: true })
    await (await startWorker(stage.client, [[task, (input) => input]])).drain()
    await stage.client.del(events)
    proxy.heal()
    proxy.cutConnections()
    assert.deepEqual(await results, many(50, 1))
  })

  it('goes on through a crash of the server, and says so of a job that the server has lost', async (t) => {
    const stage = await setStage(t, DURABLE)
    const [client, gate] = [stage.connect({ logger: false }), gatedHandler()]
    await startWorker(client, [[task, gate.handler]])
    const result = (await client.jobs(task).add()).result()
    await gate.started(1)
    await stage.server.kill()
    gate.starts[0].resolve('out')
    await stage.server.restart()
    assert.deepEqual([await result, gate.starts.length], ['out', 1])

    const lost = assert.rejects((await client.jobs(task).add()).result(), { code: 'job_not_found' })
    await gate.started(2)
    await stage.server.cli('FLUSHALL')
    await lost
    await until(() => gate.starts[1].context.signal.aborted)
    gate.open()
    await (await client.jobs(task).add()).result()
  })

  it('serves ten thousand waiters on one more connection, and reads no job while they wait', async (t) => {
    const stage = await setStage(t)
    const proxy = await stage.proxy()
    const jobs = await stage
      .connect({ url: proxy.url })
      .jobs(task)
      .addMany(many(10_000, { delay: '1h' }))
    const results = Promise.allSettled(jobs.map((job) => job.result()))
    const reads = async () =>
      (await stage.server.cli('INFO', 'commandstats')).match(/cmdstat_(hmget|xtrim):calls=\d+/g).sort()
    // A waiter's process trims the events once a second, so this holds only after a second with no read.
    let before = []
    await until(async () => {
      const now = await reads()
      if (now[1] === before[1]) return false
      const isStill = now[0] === before[0]
      before = now
      return isStill
    })
    assert.ok(proxy.accepted <= 2)
    while (jobs.length > 0) await Promise.all(jobs.splice(0, 500).map((job) => job.cancel()))
    assert.deepEqual(new Set((await results).map(({ reason }) => reason.code)), new Set(['job_cancelled']))
  })

  it('refuses adds on a full server, and still finishes, cancels and clears jobs', async (t) => {
    const { server, client } = await setStage(t)
    const brief = defineJob({ name: 'brief', keep: { completed: 100, failed: 100 } })
    const [first, second] = await client.jobs(brief).addMany([{ input: 1 }, { input: 2, delay: '1h' }])
    await server.cli('CONFIG', 'SET', 'maxmemory', '1')
    await assert.rejects(client.jobs(brief).add(3), { code: 'server_error', message: /^OOM/ })
    await inState(first, 'waiting')
    const result = first.result()
    await startWorker(client, [[brief, (input, { step }) => step.run('double', () => 2 * input)]])
    assert.deepEqual([await result, await second.cancel()], [2, true])
    await until(async () => (await jobKeysOf(client)).length === 0)
  })
})
