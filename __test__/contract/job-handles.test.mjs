import assert from 'node:assert/strict'
import { it } from 'node:test'
import { createClient, defineJob } from 'feedwire'
import { forEachBackend } from '../support/backends.mjs'
import { gatedHandler, inState, jobKeysOf, keysOf, startWorker } from '../support/jobs.mjs'
import { deferred, until } from '../support/wait.mjs'

const task = defineJob({ name: 'task', retries: 0 })

forEachBackend((backend) => {
  /** Two clients on the same data, as two processes have. */
  function twoClients(t) {
    const options = { ...backend.options(), logger: false }
    const clients = [createClient(options), createClient(options)]
    t.after(() => Promise.all(clients.map((client) => client.close({ timeout: 100 }))))
    return clients
  }

  it('describes a job at each stage, from another client', async (t) => {
    const [web, workers] = twoClients(t)
    const gate = gatedHandler()
    await web.jobs(task).add('in', { id: 'x', tenant: 't', priority: 'low', headers: { trace: '1' } })
    const job = web.jobs(task).get('x')
    const { addedAt, ...waiting } = await job.status()
    const common = { id: 'x', name: 'task', input: 'in', tenant: 't', priority: 'low' }
    assert.deepEqual(waiting, { ...common, state: 'waiting', attempts: 0, reason: 'no_worker' })

    await startWorker(workers, [[task, gate.handler]])
    await gate.started(1)
    const { id, tenant, attempt, isLastAttempt, headers, progress } = gate.starts[0].context
    assert.deepEqual([id, tenant, attempt, isLastAttempt, headers], ['x', 't', 1, true, { trace: '1' }])
    assert.equal((await job.status()).state, 'running')
    progress(1)
    progress(2)
    gate.starts[0].resolve('out')
    assert.equal(await job.result(), 'out')
    const { startedAt, endedAt, ...completed } = await job.status()
    assert.deepEqual(completed, { ...common, state: 'completed', attempts: 1, addedAt, progress: 2, output: 'out' })
    assert.ok(addedAt <= startedAt && startedAt <= endedAt)
  })

  it("says that an id is nobody's", async (t) => {
    const jobs = backend.connect(t).jobs(task)
    for (const job of ['nobody', '', 'x'.repeat(5000), '0'.repeat(26)].map((id) => jobs.get(id))) {
      const answers = [await job.status(), await job.cancel(), await job.retry(), await job.send('a', 1)]
      assert.deepEqual(answers, [null, false, false, false])
      await assert.rejects(job.result(), { code: 'job_not_found' })
      await assert.rejects(job.watch().next(), { code: 'job_not_found' })
    }
    assert.throws(() => jobs.get(undefined), { code: 'invalid_option' })
  })

  it('ends a wait at its timeout, its signal or the close of its client, and the job goes on', async (t) => {
    const [web, other] = twoClients(t)
    const job = await web.jobs(task).add(1)
    await assert.rejects(job.result({ timeout: 20 }), { code: 'timeout' })
    await assert.rejects(job.result({ signal: AbortSignal.timeout(20) }), { name: 'TimeoutError' })
    await assert.rejects(job.result({ signal: AbortSignal.abort('no') }), (reason) => reason === 'no')
    await assert.rejects(job.result({ timout: 1 }), /Did you mean timeout/)
    await assert.rejects(job.watch({ timeout: 1 }).next(), { code: 'invalid_option' })
    const closed = assert.rejects(job.result(), { code: 'client_closed' })
    await web.close()
    await closed
    assert.equal((await other.jobs(task).get(job.id).status()).state, 'waiting')
  })

  it('rejects with the stored error as the cause, and runs again on retry', async (t) => {
    const [client] = twoClients(t)
    let isBroken = true
    const handler = () => (isBroken ? Promise.reject(Object.assign(new TypeError('boom'), { code: 'E1' })) : 'mended')
    await startWorker(client, [[task, handler]])
    const job = await client.jobs(task).add(1)
    const { code, cause } = await job.result().catch((error) => error)
    assert.deepEqual([code, cause.name, cause.message, cause.code], ['job_failed', 'TypeError', 'boom', 'E1'])
    assert.deepEqual((await job.status()).error, cause)
    isBroken = false
    assert.deepEqual([await job.retry(), await job.result(), await job.retry()], [true, 'mended', false])
    assert.equal('error' in (await job.status()), false)
  })

  it('answers two thousand waiters in six queues', async (t) => {
    const [web, workers] = twoClients(t)
    const kinds = Array.from({ length: 6 }, (_, at) => defineJob({ name: 'task', queue: `q${at}` }))
    const count = backend.isMemory ? 120 : 2000
    const inputs = Array.from({ length: count }, (_, at) => at)
    const jobs = await Promise.all(inputs.map((input) => web.jobs(kinds[input % 6]).add(input)))
    const results = Promise.all(jobs.map((job, at) => (at % 2 ? job : web.jobs(kinds[at % 6]).get(job.id)).result()))
    await startWorker(
      workers,
      kinds.map((kind) => [kind, (input) => input]),
    )
    assert.deepEqual(await results, inputs)
  })

  it('gives a waiter the result of a job that is not kept, and a large one', async (t) => {
    const [client] = twoClients(t)
    const brief = defineJob({ name: 'brief', keep: { completed: 0 } })
    const [job, large] = [await client.jobs(brief).add(1), await client.jobs(task).add(1)]
    const [result, watch] = [job.result(), job.watch()]
    assert.equal((await watch.next()).value.state, 'waiting')
    await startWorker(client, [
      [brief, () => 'out'],
      [task, () => 'x'.repeat(1 << 20)],
    ])
    assert.equal(await result, 'out')
    assert.equal((await large.result()).length, 1 << 20)
    let last
    for await (last of watch);
    assert.deepEqual([last.state, last.input, last.output], ['completed', 1, 'out'])
  })

  it('watches each change, and skips to the latest for a slow reader', async (t) => {
    const [web, workers] = twoClients(t)
    const gate = gatedHandler()
    const job = await web.jobs(task).add(1)
    const watch = job.watch()
    const next = async () => (({ state, progress }) => [state, progress])((await watch.next()).value)
    assert.deepEqual(await next(), ['waiting', undefined])
    await startWorker(workers, [[task, gate.handler]])
    await gate.started(1)
    assert.deepEqual(await next(), ['running', undefined])
    const { progress } = gate.starts[0].context
    progress({ rows: 1 })
    assert.deepEqual(await next(), ['running', { rows: 1 }])
    for (let rows = 2; rows <= 50_000; rows++) progress({ rows })
    await until(async () => (await job.status()).progress.rows === 50_000)
    assert.deepEqual(await next(), ['running', { rows: 50_000 }])
    assert.throws(() => progress('x'.repeat(16_385)), { code: 'too_large' })
    gate.open()
    assert.deepEqual(await next(), ['completed', { rows: 50_000 }])
    assert.ok((await watch.next()).done)
  })

  it('cancels a job that is delayed, waiting or retrying', async (t) => {
    const [client] = twoClients(t)
    const flaky = defineJob({ name: 'flaky', retryTime: '1h' })
    await startWorker(client, [[flaky, () => Promise.reject(new Error('boom'))]])
    const jobs = [
      await client.jobs(task).add(1, { delay: '1h' }),
      await client.jobs(task).add(1),
      await client.jobs(flaky).add(1),
    ]
    assert.equal((await inState(jobs[2], 'retrying')).error.message, 'boom')
    for (const job of jobs) {
      const rejected = assert.rejects(job.result(), { code: 'job_cancelled' })
      assert.deepEqual([await job.cancel(), await job.cancel(), (await job.status()).state], [true, false, 'cancelled'])
      await rejected
    }
  })

  it('aborts a running handler from another client, and keeps its slot and id until it returns', async (t) => {
    const [web, workers] = twoClients(t)
    const [jobs, gate, failures] = [web.jobs(task), gatedHandler(), []]
    const onFailure = (input, { code }, { state }) => void failures.push([input, code, state])
    await startWorker(workers, [[task, gate.handler, { onFailure }]], { concurrency: 2, tenantConcurrency: 1 })
    const job = await jobs.add('first', { id: 'x', tenant: 't' })
    const next = await jobs.add('next', { tenant: 't' })
    await gate.started(1)
    assert.ok(await job.cancel())
    await assert.rejects(job.result(), { code: 'job_cancelled' })
    const { signal } = gate.starts[0].context
    await until(() => signal.aborted)
    assert.equal(signal.reason.code, 'job_cancelled')
    assert.equal((await jobs.add('repeat', { id: 'x' })).isNew, false)
    assert.deepEqual([(await next.status()).reason, failures], ['tenant_concurrency', []])

    gate.starts[0].resolve('dropped')
    await gate.started(2)
    assert.deepEqual(failures, [['first', 'job_cancelled', 'cancelled']])
    assert.equal((await job.status()).state, 'cancelled')
    assert.ok((await jobs.add('repeat', { id: 'x' })).isNew)
    gate.open()
  })

  it('retries a cancelled job only after its handler and its onFailure have returned', async (t) => {
    const [client] = twoClients(t)
    const [gate, cleanup] = [gatedHandler(), gatedHandler()]
    await startWorker(client, [[task, gate.handler, { onFailure: cleanup.handler }]])
    const job = await client.jobs(task).add(1)
    await gate.started(1)
    assert.deepEqual([await job.cancel(), await job.retry()], [true, true])
    gate.starts[0].resolve('stale')
    await cleanup.started(1)
    assert.deepEqual([gate.starts.length, (await job.status()).state], [1, 'waiting'])
    cleanup.open()
    await gate.started(2)
    gate.starts[1].resolve('fresh')
    assert.equal(await job.result(), 'fresh')
  })

  it('leaves nothing of a job after keep', async (t) => {
    const [client] = twoClients(t)
    const brief = defineJob({ name: 'brief', retries: 0, keep: { completed: 30, failed: 60 } })
    const cleaned = deferred()
    const handler = (input, { progress }) => {
      progress(1)
      if (input === 'fail') throw new Error('boom')
      return input
    }
    const limits = { rateLimit: { max: 100, per: 50 }, tenantRateLimit: { max: 1, per: 20 }, tenantConcurrency: 1 }
    const worker = await startWorker(client, [[brief, handler, { onFailure: cleaned.resolve }]], limits)
    const jobs = await client.jobs(brief).addMany([
      { input: 'ok', id: 'a', tenant: 't', dedupeFor: 40 },
      { input: 'fail', id: 'b', tenant: 't' },
      { input: 'ok', tenant: 'u' },
      { input: 'never', delay: '1h' },
    ])
    await jobs[2].send('unread', 1)
    await jobs[3].cancel()
    await cleaned.promise
    await until(async () => (await jobKeysOf(client)).length === 0)
    assert.deepEqual(await Promise.all(jobs.map((job) => job.status())), [null, null, null, null])
    await worker.close()
    assert.deepEqual([await keysOf(client), await client.queues()], [[], []])
  })
})
