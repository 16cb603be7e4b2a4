import assert from 'node:assert/strict'
import { it } from 'node:test'
import { createClient, defineJob, RetryLater, UnrecoverableError } from 'feedwire'
import { forEachBackend } from '../support/backends.mjs'
import { gatedHandler, inState, startWorker } from '../support/jobs.mjs'
import { until } from '../support/wait.mjs'

const task = defineJob({ name: 'task', retries: 2, retryTime: 5 })
const other = defineJob({ name: 'other' })
const boom = () => Promise.reject(new Error('boom'))
const many = (count, job) => Array.from({ length: count }, () => job)

forEachBackend((backend) => {
  const connect = (t) => backend.connect(t, { logger: false })

  /** The inputs in the order in which one slot runs them. */
  async function orderOfStarts(client, kinds = [task]) {
    const seen = []
    const worker = await startWorker(
      client,
      kinds.map((kind) => [kind, (input) => void seen.push(input)]),
      { concurrency: 1 },
    )
    await worker.drain()
    return seen
  }

  it('retries until the retries run out, and then runs onFailure and says so', async (t) => {
    const client = connect(t)
    const [attempts, failures, events] = [[], [], []]
    const handler = (input, { attempt, isLastAttempt }) => {
      if (input === 'good') return 'out'
      attempts.push([attempt, isLastAttempt])
      return boom()
    }
    const onFailure = (input, error, context) =>
      void failures.push([input, error instanceof Error, error.message, context])
    const worker = await startWorker(client, [[task, handler, { onFailure }]])
    worker.on('completed', ({ id, output }) => events.push([id, output]))
    worker.on('failed', ({ id, error }) => events.push([id, error.message]))
    await (await client.jobs(task).add('good', { id: 'g' })).result()
    await client.jobs(task).add('bad', { id: 'b', tenant: 't' })
    await until(() => failures.length > 0 && events.length > 1)
    assert.deepEqual(attempts, [
      [1, false],
      [2, false],
      [3, true],
    ])
    assert.deepEqual(failures, [['bad', true, 'boom', { id: 'b', tenant: 't', state: 'failed' }]])
    assert.deepEqual(events, [
      ['g', 'out'],
      ['b', 'boom'],
    ])
  })

  it('asks a retryTime function for each wait', async (t) => {
    const client = connect(t)
    const timed = defineJob({
      name: 'timed',
      retryTime: (retry, { message }) => (message === 'boom' && retry === 1 ? 1 : '1h'),
    })
    await startWorker(client, [[timed, boom]])
    const job = await client.jobs(timed).add()
    await until(async () => (await job.status()).attempts === 2)
    const { dueAt, addedAt } = await inState(job, 'retrying')
    assert.ok(dueAt - addedAt >= 3_600_000)
  })

  it('fails at once on UnrecoverableError, and on an output that cannot be stored', async (t) => {
    const client = connect(t)
    const ends = {
      fatal: () => Promise.reject(new UnrecoverableError('no')),
      big: () => 'x'.repeat(2 ** 20 + 1),
      odd: () => 1n,
    }
    await startWorker(client, [[task, (input) => ends[input]()]])
    for (const [input, message] of [
      ['fatal', /no$/],
      ['big', /output is over 1 MiB/],
      ['odd', /output is a BigInt/],
    ]) {
      const job = await client.jobs(task).add(input)
      await assert.rejects(job.result(), { code: 'job_failed', message })
      assert.equal((await job.status()).attempts, 1)
    }
  })

  it('spends no attempt on RetryLater, which can pause the queue', async (t) => {
    const client = connect(t)
    const attempts = []
    const handler = (input, { attempt }) => {
      if (input === 'pause') throw new RetryLater('1h', { pauseGroup: true })
      if (attempts.push(attempt) < 5) throw new RetryLater(1)
    }
    await startWorker(client, [[task, handler]])
    await (await client.jobs(task).add()).result()
    assert.deepEqual(attempts, [1, 1, 1, 1, 1])
    await inState(await client.jobs(task).add('pause'), 'retrying')
    const held = await client.jobs(task).add()
    assert.equal((await held.status()).reason, 'paused')
    await client.queue('default').resume()
    await held.result()
  })

  it('fails an attempt at its timeout, and frees the slot', async (t) => {
    const client = connect(t)
    const [slow, gate] = [defineJob({ name: 'slow', timeout: 20, retries: 1, retryTime: 0 }), gatedHandler()]
    await startWorker(client, [[slow, gate.handler]], { concurrency: 1 })
    const { cause } = await (await client.jobs(slow).add()).result().catch((error) => error)
    assert.equal(cause.code, 'handler_timeout')
    assert.deepEqual(
      gate.starts.map(({ context }) => context.signal.reason.code),
      many(2, 'handler_timeout'),
    )
  })

  it('runs onFailure for a job that ended before any worker came', async (t) => {
    const client = connect(t)
    const brief = defineJob({ name: 'brief', keep: { failed: 1 } })
    await (await client.jobs(brief).add('a')).cancel()
    await client.jobs(brief).add('b', { expiresIn: 1 })
    await backend.pass(client, 10)
    const failures = []
    await startWorker(client, [
      [brief, boom, { onFailure: (input, _, { state }) => void failures.push([input, state]) }],
    ])
    await until(() => failures.length === 2)
    assert.deepEqual(failures, [
      ['a', 'cancelled'],
      ['b', 'expired'],
    ])
  })

  it('retries onFailure, shows it as a dead letter, and runs it again when asked', async (t) => {
    const client = connect(t)
    const [once, queue] = [defineJob({ name: 'once', retries: 0, retryTime: 1 }), client.queue('default')]
    let calls = 0
    await startWorker(client, [[once, boom, { onFailure: () => ++calls < 5 && Promise.reject(new Error('no mail')) }]])
    const job = await client.jobs(once).add('in', { id: 'x' })
    const { id, input, error } = await until(async () => (await queue.deadLetters())[0])
    assert.deepEqual([id, input, error.message, calls], ['x', 'in', 'no mail', 4])
    const [{ counts, deadLetters }] = (await queue.stats()).kinds
    assert.deepEqual([counts.failed, deadLetters, (await job.status()).error.message], [1, 1, 'boom'])
    assert.ok(await queue.retryDeadLetter('once', 'x'))
    await until(() => calls === 5)
    assert.deepEqual([await queue.deadLetters(), await queue.retryDeadLetter('once', 'x')], [[], false])
  })

  it('fails a job whose workers keep dying, alone, and runs its onFailure', async (t) => {
    const options = { ...backend.options(), logger: false }
    const client = createClient(options)
    t.after(() => client.close())
    const [poison, innocent] = await client.jobs(task).addMany([{ input: 'poison' }, { input: 'innocent' }])
    const settings = { claimAfter: 100, maxStalls: 1 }
    for (const isAlone of [false, true]) {
      const [doomed, gate] = [createClient(options), gatedHandler()]
      await startWorker(doomed, [[task, gate.handler]], settings)
      await gate.started(isAlone ? 1 : 2)
      doomed.disconnect()
      assert.deepEqual(gate.inputs(), isAlone ? ['poison'] : ['poison', 'innocent'])
    }
    const failures = []
    await startWorker(
      client,
      [[task, () => 'out', { onFailure: (input, { code }) => void failures.push([input, code]) }]],
      settings,
    )
    assert.equal(await innocent.result(), 'out')
    await assert.rejects(poison.result(), /stalled/)
    await until(() => failures.length > 0)
    assert.deepEqual(failures, [['poison', 'stalled']])
  })

  it('spends no attempt on a handler that close has aborted', async (t) => {
    const client = connect(t)
    const hang = (_, { signal }) => new Promise((_, reject) => signal.addEventListener('abort', reject))
    const worker = await startWorker(client, [[task, hang]])
    assert.ok(worker.isHealthy)
    const job = await client.jobs(task).add()
    await inState(job, 'running')
    await assert.rejects(worker.drain({ timeout: 20 }), { code: 'timeout' })
    await worker.close({ timeout: 10 })
    assert.deepEqual([worker.isHealthy, (await job.status()).state], [false, 'waiting'])
    await startWorker(client, [[task, (_, { attempt }) => attempt]])
    assert.equal(await job.result(), 1)
  })

  it('leaves a kind that it lacks to another worker, and holds up nothing', async (t) => {
    const client = connect(t)
    const [unknown] = await client.jobs(other).addMany(many(30, { tenant: 't', priority: 'critical' }))
    await client.jobs(task).add('known', { tenant: 't' })
    assert.deepEqual(await orderOfStarts(client), ['known'])
    const { reason, attempts } = await unknown.status()
    assert.deepEqual([reason, attempts], ['no_handler', 0])
    await startWorker(client, [[other, () => 'out']])
    assert.equal(await unknown.result(), 'out')
  })

  it('starts the highest level first, and gives one start in 20 to each lower level in turn', async (t) => {
    const client = connect(t)
    for (const [priority, count] of [
      ['low', 2],
      ['normal', 2],
      ['critical', 40],
    ]) {
      await client.jobs(task).addMany(many(count, { input: priority, priority }))
    }
    const top = (count) => many(count, 'critical')
    assert.deepEqual(await orderOfStarts(client), [...top(19), 'normal', ...top(19), 'low', ...top(2), 'normal', 'low'])
  })

  it("lets tenants take turns, and starts each one's jobs in order over all kinds", async (t) => {
    const client = connect(t)
    for (const [kind, input] of [
      [task, 'a1'],
      [other, 'a2'],
      [task, 'a3'],
      [other, 'b1'],
      [task, 'b2'],
      [task, '-1'],
      [task, '-2'],
    ]) {
      await client.jobs(kind).add(input, { tenant: input[0] === '-' ? undefined : input[0] })
    }
    assert.deepEqual(await orderOfStarts(client, [task, other]), ['a1', 'b1', '-1', 'a2', 'b2', '-2', 'a3'])
  })

  it('gives a free slot to the tenant with the fewest running jobs', async (t) => {
    const client = connect(t)
    const [jobs, gate] = [client.jobs(task), gatedHandler()]
    await jobs.addMany(many(50, { input: 'big', tenant: 'big' }))
    await startWorker(client, [[task, gate.handler]], { concurrency: 3 })
    await gate.started(3)
    const [small] = await jobs.addMany(many(2, { input: 'small', tenant: 'small' }))
    assert.equal((await small.status()).reason, 'concurrency')
    gate.starts[0].resolve()
    await gate.started(4)
    gate.starts[3].resolve()
    await gate.started(5)
    assert.deepEqual(gate.inputs().slice(3), ['small', 'small'])
    gate.open()
  })

  it('holds the limits over all workers, and acts at once on those of the latest start', async (t) => {
    const client = connect(t)
    const [jobs, gate] = [client.jobs(task), gatedHandler()]
    const limits = { tenantConcurrency: 2, queueConcurrency: 5 }
    await startWorker(client, [[task, gate.handler]], limits)
    await startWorker(client, [[task, gate.handler]], limits)
    const held = await jobs.addMany(
      ['low', 'high', 'normal', 'normal'].map((priority) => ({ input: 'a', tenant: 'a', priority })),
    )
    await gate.started(2)
    const untenanted = await jobs.addMany(many(4, { input: '-' }))
    await gate.started(5)
    assert.deepEqual(
      [(await held[0].status()).reason, (await untenanted[3].status()).reason],
      ['tenant_concurrency', 'concurrency'],
    )
    assert.deepEqual([gate.inputs().join(''), (await client.queue('default').counts()).running], ['aa---', 5])

    await startWorker(client, [[task, gate.handler]], { tenantConcurrency: 3 })
    await gate.started(7)
    assert.equal((await client.queue('default').counts()).waiting, 1)
    gate.open()
    await held[0].result()
  })

  it('limits the rate of a queue and of each tenant', async (t) => {
    const client = connect(t)
    const jobs = client.jobs(task)
    const limited = await startWorker(client, [[task, () => {}]], { tenantRateLimit: { max: 2, per: '1h' } })
    const added = await jobs.addMany([...many(5, { tenant: 'a' }), { tenant: 'b' }, ...many(3, {})])
    await Promise.all([...added.slice(0, 2), ...added.slice(5)].map((job) => job.result()))
    assert.equal((await added[2].status()).reason, 'rate_limit')

    await startWorker(client, [[task, () => {}]], { rateLimit: { max: 2, per: 100 } })
    await limited.close()
    await Promise.all(added.map((job) => job.result()))
    const [first, , third] = await Promise.all(added.slice(2, 5).map((job) => job.status()))
    assert.ok(third.startedAt - first.startedAt >= 100)
  })

  it('starts nothing while the queue is paused', async (t) => {
    const client = connect(t)
    const queue = client.queue('default')
    await startWorker(client, [[task, () => 'out']])
    await queue.pause()
    const job = await client.jobs(task).add()
    await assert.rejects(job.result({ timeout: 50 }), { code: 'timeout' })
    const { isPaused, workers } = await queue.stats()
    assert.deepEqual([(await job.status()).reason, isPaused, workers], ['paused', true, 1])
    await queue.resume()
    assert.equal(await job.result(), 'out')
  })

  if (backend.isMemory) {
    it('plays retries, rate limits and schedules under advanceTime', async (t) => {
      const client = connect(t)
      const [flaky, limited] = [defineJob({ name: 'flaky' }), defineJob({ name: 'limited', queue: 'slow' })]
      await startWorker(client, [
        [flaky, boom],
        [other, () => {}],
      ])
      await startWorker(client, [[limited, () => {}]], { rateLimit: { max: 2, per: '1m' } })
      const job = await client.jobs(flaky).add()
      await client.jobs(limited).addMany(many(100, {}))
      await client.jobs(other).schedule('s', { every: '5m' })
      await client.advanceTime('17m30s')
      const { state, attempts } = await job.status()
      assert.deepEqual([state, attempts], ['failed', 4])
      assert.deepEqual(
        [(await client.queue('slow').counts()).completed, (await client.queue('default').counts()).completed],
        [36, 3],
      )
    })
  }
})
