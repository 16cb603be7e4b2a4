import assert from 'node:assert/strict'
import { it } from 'node:test'
import { UnrecoverableError } from 'feedwire'
import { forEachBackend } from '../support/backends.mjs'
import { consumeBatches, holding } from '../support/batching.mjs'
import { consume, hang, numbered } from '../support/consuming.mjs'
import { recordingLogger } from '../support/logger.mjs'
import { deferred, until } from '../support/wait.mjs'

const range = (count, from) => numbered(count, from).map(({ n }) => n)
const add = (client, count, from, stream = 'jobs') => client.createProducer().addMany(stream, numbered(count, from))
const letters = async (client) =>
  (await client.deadLetters('jobs', 'workers').list()).map(({ message, error, attempts }) => [
    message.n,
    error,
    attempts,
  ])

forEachBackend((backend) => {
  it('starts a batch when it is full, and the rest at a drain', async (t) => {
    const client = backend.connect(t)
    const ids = await add(client, 1250)
    const calls = []
    const handler = (entries, stream) => calls.push([entries[0].id, entries[0].attempt, stream])
    const { consumer, batches, started } = await consumeBatches(client, 'jobs', {
      batch: { size: 500, wait: '1h' },
      handler,
    })
    await started(2)
    await holding(client, 'jobs', 250)
    assert.deepEqual(batches, [range(500), range(500, 500)])

    await consumer.drain()
    assert.deepEqual(batches[2], range(250, 1000))
    assert.deepEqual(
      calls,
      [0, 500, 1000].map((at) => [ids[at], 1, 'jobs']),
    )
  })

  it('fills batches from a backlog with no wait at all, however slow the handler', async (t) => {
    const client = backend.connect(t)
    await add(client, 600)
    const handler = () => new Promise((resolve) => setTimeout(resolve, 60))
    const { consumer, batches } = await consumeBatches(client, 'jobs', { batch: { size: 200 }, handler })
    await consumer.drain()
    assert.deepEqual(batches, [range(200), range(200, 200), range(200, 400)])
  })

  it('starts a batch that is not full after its wait, which outlasts handlerTimeout and claimAfter', async (t) => {
    const client = backend.connect(t)
    const options = { batch: { size: 10, wait: 1500 }, handlerTimeout: 100, claimAfter: 1000, maxStalls: 0 }
    const { consumer, batches, started } = await consumeBatches(client, 'jobs', options)
    const addedAt = performance.now()
    await add(client, 3)
    await started(1)
    assert.ok(performance.now() - addedAt >= 1499)
    await consumer.drain()
    assert.deepEqual([batches, await letters(client)], [[range(3)], []])
  })

  it('gives each batch one slot', async (t) => {
    const client = backend.connect(t)
    await add(client, 100)
    const gates = range(10).map(deferred)
    const handler = ([{ message }]) => gates[message.n / 10].promise
    const options = { batch: { size: 10, wait: '1h' }, concurrency: 3, handler }
    const { consumer, batches, started } = await consumeBatches(client, 'jobs', options)
    await started(3)
    await holding(client, 'jobs', 30)
    gates[1].resolve()
    await started(4)
    assert.equal(batches.length, 4)
    for (const gate of gates) gate.resolve()
    await consumer.drain()
    assert.deepEqual(batches.flat(), range(100))
  })

  it('keeps no slot from other streams while it gathers, and is not starved by them', async (t) => {
    const client = backend.connect(t)
    const { consumer, batches, started } = await consumeBatches(client, 'jobs', { batch: { size: 50, wait: '1h' } })
    await add(client, 49)
    await holding(client, 'jobs', 49)
    const others = []
    await add(client, 50, 0, 'others')
    await consumer.listen({ name: 'others', batch: { size: 50, wait: '1h' }, executable: (all) => others.push(all) })
    await until(() => others.length === 1)

    // This stream never runs dry.
    let handled = 0
    await add(client, 300, 0, 'busy')
    await consumer.listen({ name: 'busy', executable: () => add(client, 1, ++handled, 'busy') })
    await until(() => handled > 100)
    await add(client, 51, 49)
    await started(2)
    assert.deepEqual(batches, [range(50), range(50, 50)])
  })

  it('retries only the entries that it fails, each with its own attempts and events', async (t) => {
    const client = backend.connect(t)
    const ids = await add(client, 4)
    const seen = []
    const handler = (entries, _stream, { fail }) => {
      for (const { id, message, attempt } of entries) {
        seen.push(`${message.n}/${attempt}`)
        if (message.n === 1 || (message.n === 2 && attempt === 1)) fail(id, new Error(`bad ${message.n}`))
        if (message.n === 3) fail(id, new UnrecoverableError('hopeless'))
      }
    }
    const options = { batch: { size: 4 }, retries: 2, retryTime: 0, handler }
    const { consumer, events } = await consumeBatches(client, 'jobs', options)
    await consumer.drain()

    assert.deepEqual(seen.sort(), ['0/1', '1/1', '1/2', '1/3', '2/1', '2/2', '3/1'])
    assert.deepEqual(await letters(client), [
      [1, 'bad 1', 3],
      [3, 'hopeless', 1],
    ])
    const about = (event) => events[event].map((args) => ids.indexOf(args.at(-1).message.id)).sort()
    assert.deepEqual(['process-error', 'retry', 'retry-failed'].map(about), [
      [1, 1, 1, 2, 3],
      [1, 1, 2],
      [1, 3],
    ])
  })

  for (const [what, retries, spoil, error] of [
    ['a throw', 1, () => Promise.reject(new Error('bad row')), /^bad row$/],
    ['a throw, with no retries', 0, () => Promise.reject(new Error('bad row')), /^bad row$/],
    ['an UnrecoverableError', 3, () => Promise.reject(new UnrecoverableError('bad row')), /^bad row$/],
    ['a time-out', 0, hang, /did not finish/],
  ]) {
    it(`lets no entry die of ${what} that it shared`, async (t) => {
      const client = backend.connect(t)
      await add(client, 6)
      const handler = (entries) => entries.some(({ message }) => message.n === 4) && spoil()
      const options = { batch: { size: 6, wait: '1h' }, retries, retryTime: 0, handlerTimeout: 300, handler }
      const { consumer, batches, events } = await consumeBatches(client, 'jobs', options)
      await until(() => events['retry-failed'].length > 0)
      await consumer.drain()

      const shared = retries === 1 ? [range(6), range(6)] : [range(6)]
      assert.deepEqual(batches, [...shared, ...range(6).map((n) => [n])])
      const [[n, text, attempts], ...others] = await letters(client)
      assert.deepEqual([n, attempts, others], [4, shared.length + 1, []])
      assert.match(text, error)
    })
  }

  it("keeps an entry's own failure when the batch then throws", async (t) => {
    const client = backend.connect(t)
    await add(client, 2)
    const handler = (entries, _stream, { fail }) => {
      if (entries.length === 1) return
      fail(entries[0].id, new Error('its own'))
      throw new Error('shared')
    }
    const options = { batch: { size: 2, wait: '1h' }, retries: 0, handler }
    const { consumer, batches } = await consumeBatches(client, 'jobs', options)
    await consumer.drain()
    assert.deepEqual([batches, await letters(client)], [[[0, 1], [1]], [[0, 'its own', 1]]])
  })

  it('refuses to fail an entry of another batch, and warns of a failure that comes too late', async (t) => {
    const logger = recordingLogger()
    const client = backend.connect(t, { logger })
    const [id] = await add(client, 1)
    let context
    const handler = (_entries, _stream, given) => {
      context = given
    }
    const { consumer } = await consumeBatches(client, 'jobs', { batch: { size: 2 }, handler })
    await consumer.drain()
    assert.throws(() => context.fail('1-1', new Error()), { code: 'invalid_option', message: /not "1-1"/ })
    assert.throws(() => context.fail({ id }, new Error()), { code: 'invalid_option', message: /type object/ })
    context.fail(id, new Error())
    await logger.told(/late_fail.*after its batch had ended/)
  })

  it('puts at most one entry of a key in a batch, in order', async (t) => {
    const client = backend.connect(t)
    const messages = range(300).map((n) => ({ n, account: n % 3 === 0 ? 'hot' : n % 20 }))
    await client.createProducer().addMany('jobs', messages)
    const [running, last, faults, gate] = [new Set(), new Map(), [], deferred()]
    const handler = async (entries) => {
      for (const { n, account } of entries.map(({ message }) => message)) {
        if (running.has(account) || last.get(account) > n) faults.push(n)
        running.add(account)
        last.set(account, n)
      }
      await gate.promise
      await new Promise(setImmediate)
      for (const { message } of entries) running.delete(message.account)
    }
    const options = { batch: { size: 10 }, concurrency: 2, orderBy: 'account', handler }
    const { consumer, batches } = await consumeBatches(client, 'jobs', options)
    await until(() => batches.length > 0)
    gate.resolve()
    await consumer.drain()
    assert.deepEqual([faults, batches.flat().length], [[], 300])
    assert.equal(Math.max(...batches.map(({ length }) => length)), 10)
  })

  it("gives each entry its headers, and a timer's its time", async (t) => {
    const client = backend.connect(t)
    const [producer, headers, seen] = [client.createProducer(), { tenant: 'a' }, []]
    const handler = (entries) => seen.push(...entries.map(({ headers, dueAt }) => [headers, typeof dueAt]))
    const { started } = await consumeBatches(client, 'jobs', { batch: { size: 2, wait: '1h' }, handler })
    await producer.add('jobs', { n: 0 })
    await producer.add('jobs', { n: 1 }, { headers, delay: 5 })
    await started(1)
    assert.deepEqual(seen, [
      [{}, 'undefined'],
      [headers, 'number'],
    ])
  })

  it('hands back at a close what it was gathering, and a batch that obeys its signal', async (t) => {
    const client = backend.connect(t)
    const handler = (_entries, _stream, { signal }) =>
      new Promise((_, reject) => signal.addEventListener('abort', () => reject(signal.reason)))
    const options = { batch: { size: 3, wait: '1h' }, concurrency: 2, handler }
    const { consumer, batches, started } = await consumeBatches(client, 'jobs', options)
    await add(client, 5)
    await started(1)
    await holding(client, 'jobs', 5)
    await consumer.close({ timeout: 1 })

    const { seen, messages } = await consume(client, 'jobs', { maxStalls: 0 })
    await messages(5)
    assert.deepEqual(batches, [range(3)])
    assert.deepEqual(
      seen.map(({ message, attempt }) => [message.n, attempt]),
      range(5).map((n) => [n, 1]),
    )
  })

  it('leaves out an entry that is acknowledged while it is gathered', async (t) => {
    const client = backend.connect(t)
    const { consumer, batches } = await consumeBatches(client, 'jobs', { batch: { size: 9, wait: '1h' } })
    const ids = await add(client, 3)
    await holding(client, 'jobs', 3)
    // A second read shows that the reply to the first has reached the consumer.
    await add(client, 1, 3)
    await holding(client, 'jobs', 4)
    consumer.addAckMessage('jobs', ids[1])
    await consumer.drain()
    assert.deepEqual(batches, [[0, 2, 3]])
  })

  it('refuses a wrong batch with the cause, and creates nothing', async (t) => {
    const client = backend.connect(t)
    const consumer = client.createConsumer({ group: 'workers' })
    const executable = () => {}
    for (const [batch, message] of [
      [500, /batch must be an object/],
      [{}, /needs a size/],
      [{ size: 0 }, /from 1 to 10000/],
      [{ size: 10_001 }, /from 1 to 10000/],
      [{ size: 5, wait: 'soon' }, /wait cannot be/],
      [{ size: 5, wiat: '1s' }, /Did you mean wait/],
    ]) {
      await assert.rejects(consumer.listen({ name: 'jobs', batch, executable }), { code: 'invalid_option', message })
    }
    assert.equal(await client.exists('jobs'), 0)

    await consumer.listen({ name: 'jobs', batch: { size: ' 5 ' }, executable })
    await assert.rejects(consumer.listen({ name: 'jobs', batch: { size: 6 }, executable }), /already has a handler/)
  })

  if (!backend.isMemory) return

  it("moves a batch's wait with advanceTime, and then its retries", async (t) => {
    const client = backend.connect(t)
    const handler = async (entries, _stream, { fail }) => {
      await new Promise((resolve) => setTimeout(resolve, 5))
      if (entries[0].attempt === 1) fail(entries[0].id, new Error('down'))
    }
    const options = { batch: { size: 10, wait: '1h' }, retryTime: '1h', handler }
    const { batches } = await consumeBatches(client, 'jobs', options)
    await add(client, 2)
    await holding(client, 'jobs', 2)
    await client.advanceTime('59m')
    await add(client, 1, 2)
    await holding(client, 'jobs', 3)
    assert.deepEqual(batches, [])
    await client.advanceTime('1m')
    assert.deepEqual(batches, [[0, 1, 2]])
    await client.advanceTime('119m')
    assert.equal(batches.length, 1)
    await client.advanceTime('2m')
    assert.deepEqual(batches[1], [0])
  })

  it('starts a batch once it holds 32 MiB', async (t) => {
    const client = backend.connect(t)
    const { batches, started } = await consumeBatches(client, 'jobs', { batch: { size: 100, wait: '1h' } })
    const body = new Uint8Array(11 << 20)
    for (const n of range(3)) await client.createProducer().add('jobs', { n, body })
    await started(1)
    assert.deepEqual(batches, [range(3)])
  })
})
