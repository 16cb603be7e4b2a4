import assert from 'node:assert/strict'
import { it } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { forEachBackend } from '../support/backends.mjs'
import { consume, drained, hang, numbered } from '../support/consuming.mjs'
import { deferred, until } from '../support/wait.mjs'

/** Takes `count` deliveries and vanishes with them, as a killed process would. */
async function crashHolding(client, count, options) {
  const doomed = client.duplicate()
  const { messages, seen } = await consume(doomed, 'jobs', { handler: hang, ...options })
  await messages(count)
  doomed.disconnect()
  return seen
}

forEachBackend((backend) => {
  it("takes over a dead consumer's entries after claimAfter, which costs them no retry", async (t) => {
    const client = backend.connect(t)
    await client.createProducer().addMany('jobs', numbered(3))
    const startedAt = Date.now()
    await crashHolding(client, 3, { concurrency: 3 })
    const { messages, seen } = await consume(client, 'jobs', { claimAfter: 600, retries: 0 })
    assert.deepEqual(await messages(3), numbered(3))
    assert.ok(Date.now() - startedAt >= 600)
    assert.ok(seen.every(({ attempt }) => attempt === 1))
    assert.equal((await drained(client, 'jobs')).dead, 0)
  })

  it('renews the leases of a first delivery and of a retry for as long as they run', async (t) => {
    const client = backend.connect(t)
    await client.createProducer().addMany('jobs', numbered(2))
    const handler = ({ message }, _stream, { attempt }) => {
      if (message.n === 1 && attempt === 1) throw new Error('down')
      return sleep(1600)
    }
    const options = { claimAfter: 700, concurrency: 4, retryTime: 1 }
    const slow = await consume(client, 'jobs', { ...options, handler })
    await slow.messages(3)
    const idle = await consume(client, 'jobs', options)
    await drained(client, 'jobs')
    assert.deepEqual([slow.seen.length, idle.seen.length], [3, 0])
  })

  it('makes a dead letter of an entry that stalls more than maxStalls times, without running it again', async (t) => {
    const client = backend.connect(t)
    const id = await client.createProducer().add('jobs', { n: 1 })
    const options = { claimAfter: 200, maxStalls: 1 }
    await crashHolding(client, 1, options)
    await crashHolding(client, 1, options)
    const { seen, events } = await consume(client, 'jobs', options)
    const [error, { message }] = await until(() => events['retry-failed'][0])
    assert.deepEqual([error.code, message.id, seen, events['process-error']], ['stalled', id, [], []])
    assert.equal((await client.deadLetters('jobs', 'workers').list())[0].error, 'stalled')
  })

  it('never runs two entries together that have one stall left, on their retries either', async (t) => {
    const client = backend.connect(t)
    await client.createProducer().addMany('jobs', numbered(3))
    await crashHolding(client, 3, { concurrency: 3 })
    const steps = []
    const handler = async (_data, _stream, { attempt }) => {
      steps.push('start')
      if (attempt > 1) await sleep(100)
      steps.push('end')
      assert.ok(attempt > 1)
    }
    await consume(client, 'jobs', { claimAfter: 500, maxStalls: 1, concurrency: 3, retryTime: 200, handler })
    assert.equal((await drained(client, 'jobs')).dead, 0)
    assert.deepEqual(steps, Array(6).fill(['start', 'end']).flat())
  })

  it('aborts a handler at handlerTimeout, frees its slot and ignores its late result', async (t) => {
    const client = backend.connect(t)
    const late = deferred()
    let signal
    const handler = ({ message }, _stream, context) => {
      if (message.n !== 0) return
      signal = context.signal
      return late.promise
    }
    await client.createProducer().addMany('jobs', numbered(2))
    const { messages, events } = await consume(client, 'jobs', { handlerTimeout: 100, retryTime: '1h', handler })
    assert.deepEqual(await messages(2), numbered(2))
    assert.deepEqual([signal.aborted, signal.reason.code], [true, 'handler_timeout'])
    assert.equal(events['process-error'][0][0], signal.reason)

    late.resolve()
    await client.createProducer().add('jobs', { n: 2 })
    await messages(3)
    const stats = () => client.streamStats('jobs').then(({ groups }) => groups[0])
    await until(async () => (await stats()).pending === 0)
    assert.equal((await stats()).retrying, 1)
  })

  it('aborts a handler whose entry another consumer has acknowledged', async (t) => {
    const client = backend.connect(t)
    const id = await client.createProducer().add('jobs', { n: 1 })
    const aborted = deferred()
    const handler = (_data, _stream, { signal }) => {
      signal.addEventListener('abort', () => aborted.resolve(signal.reason))
      return aborted.promise.then((reason) => Promise.reject(reason))
    }
    const { consumer, messages } = await consume(client, 'jobs', { claimAfter: '1s', retries: 0, handler })
    await messages(1)
    client.createConsumer({ group: 'workers' }).addAckMessage('jobs', id)
    assert.equal((await aborted.promise).code, 'lease_lost')
    await consumer.close()
    assert.equal((await drained(client, 'jobs')).dead, 0)
  })

  it("leaves a replica's live entries alone, though it has the same name", async (t) => {
    const client = backend.connect(t, { clientName: 'same' })
    const gate = deferred()
    await client.createProducer().addMany('jobs', numbered(2))
    await (await consume(client, 'jobs', { claimAfter: '1s', handler: () => gate.promise })).messages(1)
    const twin = await consume(client, 'jobs')
    assert.deepEqual(await twin.messages(1), [{ n: 1 }])
    gate.resolve()
    await drained(client, 'jobs')
    assert.equal(twin.seen.length, 1)
  })

  it('removes a silent name from the group, but only once it owns nothing', async (t) => {
    const client = backend.connect(t)
    const gate = deferred()
    await client.createProducer().addMany('jobs', numbered(2))
    // Not a crashed consumer, which counts as alive for many seconds if its last poll found it idle.
    await client.xGroupCreate('jobs', 'workers', '0')
    await client.xReadGroup('workers', 'owner', { key: 'jobs', id: '>' }, { COUNT: 1 })
    // Its one slot is busy, so it sweeps and takes nothing over.
    const { messages } = await consume(client, 'jobs', { claimAfter: '2s', handler: () => gate.promise })
    await messages(1)
    await crashHolding(client, 0, { name: 'empty-handed' })
    const stats = () => client.streamStats('jobs').then(({ groups }) => groups[0])
    assert.equal((await stats()).consumers, 3)
    await backend.pass(client, 3000)
    await until(async () => (await stats()).consumers === 2)
    assert.equal((await stats()).pending, 2)
    gate.resolve()
    assert.deepEqual(await messages(2), [{ n: 1 }, { n: 0 }])
    await until(async () => (await stats()).consumers === 1)
  })
})
