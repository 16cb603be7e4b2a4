// A consumer whose group has nothing to do blocks for ten seconds at a time, and must miss nothing meanwhile.
import assert from 'node:assert/strict'
import { it } from 'node:test'
import { forEachBackend } from '../support/backends.mjs'
import { consume, drained, fail, hang } from '../support/consuming.mjs'
import { deferred, until } from '../support/wait.mjs'

/** Well short of an idle consumer's next poll. */
const PROMPTLY = { timeout: 6000 }

forEachBackend((backend) => {
  for (const [kind, rules] of Object.entries({ plain: {}, ordered: { orderBy: 'key' } })) {
    /** A consumer is idle from its start, if it finds nothing. */
    async function idle(t, options) {
      const client = backend.connect(t, { groupName: 'workers', logger: false })
      const started = await consume(client, 'jobs', { ...rules, ...options })
      await started.consumer.drain()
      const add = (addOptions, stream = 'jobs') => client.createProducer().add(stream, { key: 'a' }, addOptions)
      return { client, add, ...started, ran: (count) => until(() => started.seen.length === count, PROMPTLY) }
    }

    it(`an idle ${kind} consumer runs a timer that is set while it waits`, async (t) => {
      const { add, ran } = await idle(t)
      await add({ delay: 20 })
      await ran(1)
    })

    it(`an idle ${kind} consumer heeds a pause, and its end`, async (t) => {
      const { client, add, ran, seen } = await idle(t)
      await client.group('jobs').pause()
      // Timers move during a pause, so this one enters the stream only after the consumer has polled.
      await add({ delay: 1 })
      await until(async () => (await client.streamStats('jobs')).groups[0].lag === 1, PROMPTLY)
      assert.equal(seen.length, 0)
      await client.group('jobs').resume()
      await ran(1)
    })

    it(`an idle ${kind} consumer reads a stream that it is given later`, async (t) => {
      const { consumer, add } = await idle(t)
      let count = 0
      await consumer.listen({ name: 'later', executable: () => count++ })
      await add(undefined, 'later')
      await until(() => count === 1, PROMPTLY)
    })

    for (const [what, handler] of Object.entries({ entry: hang, retry: fail })) {
      it(`an idle ${kind} consumer runs the ${what} that a dead member has left`, async (t) => {
        const client = backend.connect(t, { groupName: 'workers', logger: false })
        const [other, options] = [client.duplicate(), { ...rules, claimAfter: 600, retryTime: 600 }]
        t.after(() => other.disconnect())
        const dying = await consume(other, 'jobs', { ...options, handler })
        await client.createProducer().add('jobs', { key: 'a' })
        await dying.messages(1)
        if (what === 'retry') await until(async () => (await client.streamStats('jobs')).groups[0].retrying === 1)
        const { seen } = await consume(client, 'jobs', options)
        other.disconnect()
        await until(() => seen.length === 1, PROMPTLY)
      })
    }

    it(`an idle ${kind} consumer leaves its group when it closes`, async (t) => {
      const { client, consumer, add } = await idle(t)
      await consumer.close()
      await add()
      const { consumers, lag } = (await client.streamStats('jobs')).groups[0]
      assert.deepEqual({ consumers, lag }, { consumers: 0, lag: 1 })
    })
  }

  it('an idle consumer with no orderBy follows the key of a member that joins, until that has left', async (t) => {
    const client = backend.connect(t, { groupName: 'workers', logger: false })
    const add = (numbers) =>
      client.createProducer().addMany(
        'jobs',
        numbers.map((n) => ({ key: 'a', n })),
      )
    let gate = deferred()
    const handler = () => gate.promise
    const plain = await consume(client, 'jobs', { concurrency: 4, handler })
    await plain.consumer.drain()
    const ordered = await consume(client, 'jobs', { orderBy: 'key', handler })
    await ordered.consumer.drain()
    const started = () => plain.seen.length + ordered.seen.length

    await add([0, 1, 2])
    await until(async () => (await client.streamStats('jobs')).groups[0].held === 2 && started() > 0, PROMPTLY)
    assert.equal(started(), 1)
    gate.resolve()
    await drained(client, 'jobs')

    await ordered.consumer.close()
    gate = deferred()
    await add([3, 4, 5])
    await until(() => started() === 6, PROMPTLY)
    gate.resolve()
  })

  it('keeps one handler for a key whose handlers acknowledge their own entries', async (t) => {
    const client = backend.connect(t, { groupName: 'workers' })
    const [gate, signals] = [deferred(), []]
    const { consumer, seen, messages } = await consume(client, 'jobs', {
      orderBy: 'key',
      concurrency: 4,
      claimAfter: 400,
      handler({ id }, stream, { signal }) {
        consumer.addAckMessage(stream, id)
        signals.push(signal)
        return gate.promise.then(fail)
      },
    })
    const ids = await client.createProducer().addMany(
      'jobs',
      [0, 1, 2].map((n) => ({ key: 'a', n })),
    )
    await until(async () => (await client.group('jobs').explain(ids[0])).state === 'done')
    // Its key outlasts claimAfter only if the lease is still renewed.
    await backend.pass(client, 800)
    assert.equal(seen.length, 1)
    gate.resolve()
    assert.deepEqual(
      (await messages(3)).map(({ n }) => n),
      [0, 1, 2],
    )
    assert.equal((await drained(client, 'jobs')).dead, 0)
    assert.ok(signals.every((signal) => !signal.aborted))
  })
})
