import assert from 'node:assert/strict'
import { once } from 'node:events'
import { it } from 'node:test'
import { forEachBackend } from '../support/backends.mjs'
import { consume, drained, hang, numbered } from '../support/consuming.mjs'
import { createRandom } from '../support/random.mjs'
import { deferred, until } from '../support/wait.mjs'

forEachBackend((backend) => {
  it('is healthy from listen until close, whatever its BLOCK, and leaves no name behind', async (t) => {
    const client = backend.connect(t)
    const consumer = client.createConsumer({ group: 'workers', BLOCK: '1h' })
    assert.equal(consumer.isHealthy, false)
    await consumer.listen({ name: 'jobs', executable() {} })
    await until(() => consumer.isHealthy)
    const closed = consumer.close({ timeout: '1h' })
    assert.equal(consumer.isHealthy, false)
    await Promise.all([closed, consumer.close()])
    await consumer.close()
    assert.equal((await client.streamStats('jobs')).groups[0].consumers, 0)
    await assert.rejects(consumer.listen({ name: 'more', executable() {} }), { code: 'client_closed' })
  })

  it('hands prefetched entries on at once, while its running handler goes on', async (t) => {
    const client = backend.connect(t)
    const gate = deferred()
    await client.createProducer().addMany('jobs', numbered(600))
    const handler = ({ message }) => message.n === 400 && gate.promise
    const first = await consume(client, 'jobs', { claimAfter: '1h', handler })
    await first.messages(401)
    const closed = first.consumer.close()
    const second = await consume(client, 'jobs', { claimAfter: '1h', maxStalls: 0 })
    await second.messages(199)
    gate.resolve()
    await closed
    assert.equal((await drained(client, 'jobs')).dead, 0)
    assert.deepEqual([first.seen.length, second.seen.length], [401, 199])
  })

  it('has stored each outcome by the time that it resolves', async (t) => {
    const client = backend.connect(t)
    const gate = deferred()
    await client.createProducer().addMany('jobs', numbered(4))
    const handler = ({ message }) => gate.promise.then(() => assert.notEqual(message.n, 2))
    const { consumer, messages } = await consume(client, 'jobs', { concurrency: 4, retries: 0, handler })
    await messages(4)
    const events = []
    consumer.on('retry-failed', () => events.push('retry-failed'))
    const closed = consumer.close()
    gate.resolve()
    await closed
    const { pending, retrying, dead } = (await client.streamStats('jobs')).groups[0]
    assert.deepEqual([pending, retrying, dead, events], [0, 0, 1, ['retry-failed']])
  })

  it('stops waiting at its timeout, aborts the handler, and leaves the entry to be taken over', async (t) => {
    const client = backend.connect(t)
    await client.createProducer().add('jobs', { n: 1 })
    let signal
    const handler = (_data, _stream, context) => {
      signal = context.signal
      return hang()
    }
    const { consumer, messages } = await consume(client, 'jobs', { handler })
    await messages(1)
    await consumer.close({ timeout: 50 })
    assert.equal(signal.reason.code, 'client_closed')
    assert.deepEqual(await (await consume(client, 'jobs', { claimAfter: 200 })).messages(1), [{ n: 1 }])
  })

  for (const [how, end] of Object.entries({ rejects: (reason) => Promise.reject(reason), returns: () => {} })) {
    it(`hands an entry back, deploy after deploy, if its handler ${how} when its signal aborts`, async (t) => {
      const client = backend.connect(t)
      await client.createProducer().add('jobs', { n: 1 })
      const options = { claimAfter: '1h', maxStalls: 0, retries: 0 }
      const handler = (_data, _stream, { signal }) => once(signal, 'abort').then(() => end(signal.reason))
      for (const _ of [1, 2, 3]) {
        const { consumer, messages, events } = await consume(client, 'jobs', { ...options, handler })
        await messages(1)
        await consumer.close({ timeout: 20 })
        const { pending, retrying, dead } = (await client.streamStats('jobs')).groups[0]
        assert.deepEqual([pending, retrying, dead, events['process-error']], [0, 1, 0, []])
      }
      const { seen } = await consume(client, 'jobs', options)
      assert.deepEqual([(await drained(client, 'jobs')).dead, seen[0].attempt], [0, 1])
    })
  }

  it('lets a running handler use the client that is closing', async (t) => {
    const client = backend.connect(t)
    const [closing, gate] = [client.duplicate(), deferred()]
    await client.createProducer().add('jobs', { n: 1 })
    const handler = () => gate.promise.then(() => closing.createProducer().add('results', { n: 2 }))
    await (await consume(closing, 'jobs', { handler })).messages(1)
    const closed = closing.close()
    gate.resolve()
    await closed
    assert.equal((await client.streamStats('results')).length, 1)
    assert.equal((await client.streamStats('jobs')).groups[0].pending, 0)
  })

  it('runs each entry exactly once through closes at random moments', async (t) => {
    const client = backend.connect(t)
    const random = createRandom(7)
    await client.createProducer().addMany('jobs', numbered(3000))
    const handled = []
    while (handled.length < 3000) {
      const [stopAt, stopped] = [Math.min(handled.length + random.int(1, 500), 3000), deferred()]
      const handler = ({ message }) => handled.push(message.n) === stopAt && stopped.resolve()
      const options = { claimAfter: '1h', BLOCK: 20, concurrency: random.int(1, 9), handler }
      const { consumer } = await consume(client, 'jobs', options)
      await stopped.promise
      await consumer.close()
      assert.equal((await client.streamStats('jobs')).groups[0].pending, 0)
    }
    assert.deepEqual(
      handled,
      numbered(3000).map(({ n }) => n),
    )
  })
})
