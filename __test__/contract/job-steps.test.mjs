import assert from 'node:assert/strict'
import { it } from 'node:test'
import { setImmediate as nextTurn } from 'node:timers/promises'
import { defineJob, UnrecoverableError } from 'feedwire'
import { forEachBackend } from '../support/backends.mjs'
import { gatedHandler, inState, jobKeysOf, startWorker } from '../support/jobs.mjs'
import { deferred, until } from '../support/wait.mjs'

const flow = defineJob({ name: 'flow', retries: 1, retryTime: 1 })
const part = defineJob({ name: 'part', queue: 'parts', retries: 0 })
const HOUR = { timeout: '1h' }

const boom = () => Promise.reject(new Error('boom'))
const stepsOf = async (job) => (await job.status()).steps.map(({ name, state }) => `${name} ${state}`)

forEachBackend((backend) => {
  const connect = (t) => backend.connect(t, { logger: false })

  /** Starts a worker for one handler of `flow`, and adds a job. */
  async function begin(t, handler, { onFailure, children = [], worker: options, add } = {}) {
    const client = connect(t)
    const worker = await startWorker(client, [[flow, handler, { onFailure }], ...children], options)
    return { client, worker, job: await client.jobs(flow).add('in', add) }
  }

  it('runs each step once, with one key over its attempts, and gives fresh retries for each', async (t) => {
    const keys = []
    const flaky = ({ key }) => (keys.push(key) % 2 === 1 ? boom() : { at: new Date(keys.length) })
    const { job } = await begin(t, async (_, { step }) => {
      const results = []
      for (const name of ['poll', 'poll', 'last']) results.push(await step.run(name, flaky))
      return results.map(({ at }) => at.getTime())
    })
    assert.deepEqual(await job.result(), [2, 4, 6])
    assert.deepEqual([new Set(keys).size, keys[0], keys[2]], [3, keys[1], keys[3]])
    assert.deepEqual(await stepsOf(job), ['poll completed', 'poll#2 completed', 'last completed'])
  })

  it('stays in one pass between steps, however many', async (t) => {
    let passes = 0
    const { job } = await begin(t, async (_, { step }) => {
      passes++
      let sum = 0
      for (let at = 0; at < 50; at++) sum += await step.run('add', () => at)
      return sum + (await step.run('caught', boom).catch(() => 1))
    })
    assert.deepEqual([await job.result(), passes], [1226, 1])
  })

  it('holds no slot or share while it sleeps, and no catch or finally sees that', async (t) => {
    const seen = []
    const handler = async (input, { step, attempt }) => {
      try {
        await step.sleep('nap', input === 'in' ? new Date(Date.now() + 3_600_000) : 30)
        return attempt
      } catch {
        seen.push('catch')
      } finally {
        seen.push(`finally ${input}`)
      }
    }
    const worker = { concurrency: 1, tenantConcurrency: 1 }
    const { client, job } = await begin(t, handler, { worker, add: { tenant: 't' } })
    const { steps, dueAt } = await inState(job, 'sleeping')
    assert.deepEqual([steps[0].kind, steps[0].state, steps[0].dueAt], ['sleep', 'waiting', dueAt])
    const short = await client.jobs(flow).add('short', { tenant: 't' })
    assert.deepEqual([await short.result(), seen], [1, ['finally short']])
    const [nap] = (await short.status()).steps
    assert.ok(nap.endedAt - nap.startedAt >= 30)
  })

  it('keeps signals that come before their wait, in order, and takes each once', async (t) => {
    const client = connect(t)
    const job = await client.jobs(flow).add()
    for (const [name, data] of [
      ['b', 1],
      ['a', new Date(2)],
      ['a', undefined],
    ])
      assert.ok(await job.send(name, data))
    const handler = async (_, { step }) => [
      await step.waitFor('a', HOUR),
      await step.waitFor(['a', 'b'], HOUR),
      (await step.waitFor('a', HOUR)).name,
      await step.waitFor('a', { timeout: 20 }),
      await step.waitFor(['c', 'd'], HOUR),
    ]
    await startWorker(client, [[flow, handler]])
    await until(async () => (await inState(job, 'sleeping')).steps.at(-1).signals.join() === 'c,d')
    await job.send('d', 4)
    const expected = [{ name: 'a', data: new Date(2) }, { name: 'b', data: 1 }, 'a', null, { name: 'd', data: 4 }]
    assert.deepEqual(await job.result(), expected)
    const keys = await jobKeysOf(client)
    assert.deepEqual([await job.send('a', 1), await jobKeysOf(client)], [false, keys])
  })

  it('misses no signal that comes while it is going to sleep', async (t) => {
    const client = connect(t)
    const jobs = client.jobs(flow)
    const handler = (_, { id, step }) => {
      const waited = step.waitFor('go', HOUR)
      nextTurn().then(() => jobs.get(id).send('go'))
      return waited.then(({ name }) => name)
    }
    await startWorker(client, [[flow, handler]])
    const added = await jobs.addMany(Array.from({ length: 30 }, () => ({})))
    assert.deepEqual(new Set(await Promise.all(added.map((job) => job.result()))), new Set(['go']))
  })

  it('refuses a signal past the limits', async (t) => {
    const job = await connect(t).jobs(flow).add()
    await assert.rejects(job.send('a', 'x'.repeat(2 ** 20 + 1)), { code: 'too_large' })
    await assert.rejects(job.send(''), { code: 'invalid_option' })
    await Promise.all(Array.from({ length: 1000 }, () => job.send('a')))
    await assert.rejects(job.send('a'), { code: 'too_large', message: /1,000 signals/ })
  })

  it('runs steps side by side, and lets a wait end beside a step that runs', async (t) => {
    const slow = deferred()
    const { job } = await begin(t, (_, { step }) =>
      Promise.all([
        step.run('slow', () => slow.promise),
        step.sleep('nap', 10).then(() => step.run('after', () => slow.resolve('slow') ?? 'after')),
      ]),
    )
    assert.deepEqual(await job.result(), ['slow', 'after'])
  })

  it('gives a race the same winner in each pass', async (t) => {
    const winners = []
    const { job } = await begin(t, async (_, { step }) => {
      winners.push((await Promise.race([step.waitFor('late', HOUR), step.waitFor('early', HOUR)])).name)
      for (const _ of [1, 2]) await step.waitFor('next', HOUR)
    })
    for (const name of ['early', 'late', 'next', 'next']) {
      await inState(job, 'sleeping')
      await job.send(name)
    }
    await job.result()
    assert.deepEqual(new Set(winners), new Set(['early']))
  })

  it('stores a step that is running when its neighbour fails', async (t) => {
    const [failed, runs] = [deferred(), []]
    const slow = () => failed.promise.then(nextTurn).then(() => runs.push('slow'))
    const flaky = () => (runs.length === 0 ? boom().finally(failed.resolve) : 0)
    const { job } = await begin(t, (_, { step }) => Promise.all([step.run('slow', slow), step.run('flaky', flaky)]))
    assert.deepEqual([await job.result(), runs], [[1, 0], ['slow']])
  })

  it('goes on under a deploy that adds, removes and reorders steps', async (t) => {
    const ran = []
    const handlerOf =
      (names) =>
      async (_, { step }) => {
        for (const name of names)
          await (name === 'wait' ? step.waitFor('go', HOUR) : step.run(name, () => void ran.push(name)))
      }
    const { client, worker, job } = await begin(t, handlerOf(['a', 'b', 'c', 'wait']))
    await inState(job, 'sleeping')
    await worker.close()
    await job.send('go')
    await startWorker(client, [[flow, handlerOf(['new', 'wait', 'c', 'a', 'd'])]])
    await job.result()
    assert.deepEqual(ran, ['a', 'b', 'c', 'new', 'd'])
  })

  it('runs children in another queue, with the tenant and priority of their parent', async (t) => {
    const handler = async (_, { step }) => [
      await step.call('one', part, 'first'),
      await step.callMany('none', part, []),
      (await step.callMany('many', part, ['a', 'fail', undefined])).map(
        ({ value, reason }) => value ?? reason.cause.message,
      ),
    ]
    const child = (input, { tenant }) => (input === 'fail' ? boom() : `${input} for ${tenant}`)
    const { client, job } = await begin(t, handler, {
      children: [[part, child]],
      add: { tenant: 't', priority: 'high' },
    })
    assert.deepEqual(await job.result(), ['first for t', [], ['a for t', 'boom', 'undefined for t']])
    const { items } = await client.jobs(part).list({ state: 'completed' })
    assert.deepEqual(
      items.map(({ priority }) => priority),
      ['high', 'high', 'high'],
    )
  })

  it('wakes a parent whose child fails or is cancelled, and calls it afresh on retry', async (t) => {
    const gate = gatedHandler()
    const { client, job } = await begin(t, (_, { step }) => step.call('one', part), {
      children: [[part, gate.handler]],
    })
    await gate.started(1)
    gate.starts[0].reject(new Error('boom'))
    await assert.rejects(job.result(), { code: 'job_failed', message: /"one".*boom/ })
    assert.deepEqual([(await job.status()).attempts, await stepsOf(job)], [1, ['one failed']])

    await job.retry()
    await gate.started(2)
    await client.jobs(part).get(gate.starts[1].context.id).cancel()
    await assert.rejects(job.result(), /was cancelled/)
    await job.retry()
    await gate.started(3)
    gate.starts[2].resolve('out')
    assert.equal(await job.result(), 'out')
    gate.open()
  })

  it('cancels children and grandchildren with no worker, and leaves nothing after keep', async (t) => {
    const client = connect(t)
    const [top, middle, leaf] = ['top', 'middle', 'leaf'].map((name) =>
      defineJob({ name, queue: name, keep: { failed: 200 } }),
    )
    const rows = [
      [top, (_, { step }) => step.callMany('middles', middle, [1, 2])],
      [middle, (_, { step }) => step.callMany('leaves', leaf, Array(210).fill(0))],
    ]
    const worker = await startWorker(client, rows)
    const job = await client.jobs(top).add()
    await until(async () => (await client.queue('middle').counts()).sleeping === 2)
    await worker.close()
    assert.equal((await client.queue('leaf').counts()).waiting, 420)
    await job.cancel()
    const { waiting, running } = await client.queue('leaf').counts()
    assert.deepEqual([waiting, running], [0, 0])
    const ran = []
    await startWorker(client, [...rows, [leaf, () => ran.push(1)]])
    await until(async () => (await jobKeysOf(client)).length === 0)
    assert.deepEqual(ran, [])
  })

  it('undoes finished steps last first and before onFailure, and runs only those again on retry', async (t) => {
    const [log, keys] = [[], new Set()]
    let isBroken = true
    const undoable = (step, name) =>
      step.run(name, ({ key }) => keys.add(key) && log.push(name) && `${name}'s`, {
        undo: (result, { key }) => (keys.add(key) && log.push(`undo ${result}`) === 5 ? boom() : undefined),
      })
    const handler = async (_, { step }) => {
      await undoable(step, 'charge')
      await step.run('note', () => log.push('note'))
      await step.run('optional', boom).catch(() => {})
      await undoable(step, 'reserve')
      await step.run('ship', () => isBroken && Promise.reject(new UnrecoverableError()))
    }
    const { job } = await begin(t, handler, { onFailure: () => void log.push('onFailure') })
    await until(() => log.includes('onFailure'))
    assert.deepEqual(log.splice(0), [
      'charge',
      'note',
      'reserve',
      "undo reserve's",
      "undo charge's",
      "undo charge's",
      'onFailure',
    ])
    assert.deepEqual(await stepsOf(job), ['charge undone', 'note completed', 'optional failed', 'reserve undone'])
    isBroken = false
    await job.retry()
    await job.result()
    assert.deepEqual([log, keys.size], [['charge', 'reserve'], 6])
  })

  it('undoes a cancelled job, with the step that was running at the time', async (t) => {
    const [gate, log] = [gatedHandler(), []]
    const handler = async (_, { step }) => {
      await step.run('charge', (context) => gate.handler(0, context), { undo: (id) => log.push(`refund ${id}`) })
      await step.run('ship', () => log.push('ship'))
    }
    const { job } = await begin(t, handler, { onFailure: () => log.push('onFailure') })
    await gate.started(1)
    await job.cancel()
    await until(() => gate.starts[0].context.signal.aborted)
    gate.starts[0].resolve(7)
    await until(() => log.includes('onFailure'))
    assert.deepEqual(log, ['refund 7', 'onFailure'])
  })

  it('finds an undo behind the steps that a deploy has put ahead of it, and runs none of those', async (t) => {
    const log = []
    let isDeployed = false
    const handler = async (_, { step }) => {
      if (isDeployed) await step.sleep('new wait', '1h').then(() => step.run('new', () => log.push('new')))
      await step.run('charge', () => 7, { undo: (id) => log.push(`refund ${id}`) })
      await step.sleep('nap', '1h')
    }
    const { job } = await begin(t, handler, { onFailure: () => log.push('onFailure') })
    await inState(job, 'sleeping')
    isDeployed = true
    await job.cancel()
    await until(() => log.includes('onFailure'))
    assert.deepEqual(log, ['refund 7', 'onFailure'])
  })

  it('makes a dead letter of an undo that keeps failing or is gone, and still runs the rest', async (t) => {
    const log = []
    let hasGone = false
    const handler = async (_, { step }) => {
      await step.run('first', () => 1, { undo: () => log.push('undone') })
      if (hasGone) return
      await step.run('second', () => 2, { undo: boom })
      await step.sleep('nap', '1h')
    }
    const { client, job } = await begin(t, handler, { onFailure: () => log.push('onFailure') })
    const queue = client.queue('default')
    const deadLetter = () => until(async () => (await queue.deadLetters())[0])
    await inState(job, 'sleeping')
    await job.cancel()
    assert.deepEqual([(await deadLetter()).error.message, log], ['boom', ['undone', 'onFailure']])
    hasGone = true
    await queue.retryDeadLetter('flow', job.id)
    assert.match((await deadLetter()).error.message, /"second" cannot be undone/)
  })

  it('fails the job at once for a misuse, names the step, and lets no catch hide it', async (t) => {
    const mib = 'x'.repeat(2 ** 20)
    const misuses = [
      [/"odd".*result is a BigInt/, (step) => step.run('odd', () => 1n)],
      [/"big".*over 1 MiB/, (step) => step.run('big', () => `${mib}x`)],
      [/"inner".*inside another/, (step) => step.run('outer', () => step.sleep('inner', 1))],
      [/"paid".*needs a timeout/, (step) => step.waitFor('paid')],
      [/"nap".*Its time cannot be/, (step) => step.sleep('nap', 'soon')],
      [/"typo".*undo/, (step) => step.run('typo', () => 1, { undoo: boom })],
      [/name must be text/, (step) => step.run(() => 1)],
      [/"kid".*input is a function/, (step) => step.call('kid', part, boom)],
      [/"kids".*10,000 children/, (step) => step.callMany('kids', part, Array(10_001).fill(0))],
    ]
    const client = connect(t)
    await startWorker(client, [[flow, (at, { step }) => misuses[at][1](step).catch(() => 'hidden')]])
    for (const [at, [message]] of misuses.entries()) {
      const job = await client.jobs(flow).add(at)
      await assert.rejects(job.result(), { code: 'job_failed', message })
      assert.equal((await job.status()).attempts, 1)
    }
  })

  if (backend.isMemory) {
    it('plays a month-long job under advanceTime', async (t) => {
      const days = []
      const handler = async (_, { step }) => {
        for (let day = 1; day <= 28; day++) {
          await step.sleep('a day', '1d')
          await step.run('remind', () => days.push(day))
        }
        return [await step.waitFor('paid', { timeout: '1d' }), await step.call('close', part)]
      }
      const { client, job } = await begin(t, handler, { children: [[part, () => 'closed']] })
      await client.advanceTime('10d1m')
      assert.equal(days.length, 10)
      await client.advanceTime('19d')
      const { state, output } = await job.status()
      assert.deepEqual([days.length, state, output], [28, 'completed', [null, 'closed']])
    })
  }
})
