// What is given to a consumer's calls works, or is refused.
import assert from 'node:assert/strict'
import { it } from 'node:test'
import { RetryLater } from 'feedwire'
import { forEachBackend } from '../support/backends.mjs'
import { consume, drained, fail } from '../support/consuming.mjs'
import { recordingLogger } from '../support/logger.mjs'
import { deferred, until } from '../support/wait.mjs'

const executable = () => {}
const refusal = (message) => ({ code: 'invalid_option', message })

forEachBackend((backend) => {
  it('refuses what listen does not take, and starts none of its streams', async (t) => {
    const client = backend.connect(t)
    const consumer = client.createConsumer({ group: 'workers' })
    for (const [more, message] of [
      [{ retries: 0 }, /retries is not an option for listen. Give it to createConsumer/],
      [{ group: 'billing' }, /group is not an option for listen/],
      [{ batchSize: 5 }, /"batchSize" is not an option.*It takes name, executable, id, schema, batch/],
      [{ onError() {} }, /"onError" is not an option/],
    ]) {
      const streams = [
        { name: 'good', executable },
        { name: 'jobs', executable, ...more },
      ]
      await assert.rejects(consumer.listen(streams), refusal(message))
    }
    await assert.rejects(consumer.listen({ name: 'jobs', executable }, { retries: 0 }), refusal(/too many arguments/))
    assert.deepEqual(await client.streams(), [])

    await consumer.listen({ name: 'jobs', executable, retries: undefined })
    await assert.rejects(consumer.listen({ name: 'jobs', executable, id: '>' }), refusal(/already has a handler/))
  })

  it("lets a class's instance keep its own state, but no consumer's option", async (t) => {
    class Mailer {
      name = 'mail'
      sent = []
      executable({ message }) {
        this.sent.push(message.to)
      }
    }
    const client = backend.connect(t)
    const [consumer, mailer] = [client.createConsumer({ group: 'workers' }), new Mailer()]
    await assert.rejects(consumer.listen(Object.assign(new Mailer(), { retries: 5 })), refusal(/createConsumer/))
    await consumer.listen(mailer)
    await client.createProducer().add('mail', { to: 'a' })
    await consumer.drain()
    assert.deepEqual(mailer.sent, ['a'])
  })

  it('refuses what the other calls would leave unused', async (t) => {
    const client = backend.connect(t)
    const { consumer } = await consume(client, 'jobs')
    assert.throws(() => consumer.addAckMessage('jobs', '1-1', '1-2'), refusal(/too many arguments/))
    assert.throws(() => consumer.addAckMessage(undefined, '1-1'), refusal(/stream's name/))
    assert.throws(() => client.createConsumer({ group: 'g', retryTime: async () => 5 }), refusal(/async/))
    for (const options of [true, null, new Error('429'), { pause: true }]) {
      assert.throws(() => new RetryLater('1s', options), refusal(/pauseGroup/))
    }
    for (const options of [5000, { force: true }]) {
      await assert.rejects(consumer.drain(options), { code: 'invalid_option' })
      await assert.rejects(consumer.close(options), { code: 'invalid_option' })
    }
  })

  it('removes every listener only when no event is given at all', async (t) => {
    const { consumer } = await consume(backend.connect(t), 'jobs')
    assert.equal(consumer.removeAllListeners(undefined).listenerCount('retry'), 1)
    assert.equal(consumer.removeAllListeners().listenerCount('retry'), 0)
  })

  for (const [options, attempts] of [
    [{ retryTime: [1, 1, 1, 1, 1] }, 6],
    [{ retryTime: [1, 1] }, 4],
    [{ retryTime: [1, 1, 1, 1, 1], retries: 1 }, 2],
  ]) {
    it(`makes ${attempts} attempts with ${JSON.stringify(options)}`, async (t) => {
      const client = backend.connect(t)
      await client.createProducer().add('jobs', { n: 1 })
      const { seen } = await consume(client, 'jobs', { ...options, handler: fail })
      assert.deepEqual([(await drained(client, 'jobs')).dead, seen.length], [1, attempts])
    })
  }

  it('retries at once after a wait that has passed, and pauses nothing for a date', async (t) => {
    const client = backend.connect(t, { logger: false })
    await client.createProducer().add('jobs', { n: 1 })
    const waits = [-250, Date.now() + 1000]
    const handler = () => Promise.reject(new RetryLater(waits.shift(), { pauseGroup: true }))
    await consume(client, 'jobs', { retries: 0, handler })
    const [letter] = await until(async () => {
      const letters = await client.deadLetters('jobs', 'workers').list()
      return letters.length > 0 && letters
    })
    assert.match(letter.error, /date/)
    assert.deepEqual([waits, (await drained(client, 'jobs')).isPaused], [[], false])
  })

  it("keeps a key's order through a retry and over two consumers, with orderBy as a string", async (t) => {
    const client = backend.connect(t)
    const steps = ['charge', 'refund']
    await client.createProducer().addMany(
      'jobs',
      steps.map((step) => ({ account: { id: 7 }, step })),
    )
    const done = []
    const handler = ({ message: { step } }, _stream, { attempt }) =>
      step === 'charge' && attempt === 1 ? fail() : done.push(step)
    await consume(client, 'jobs', { orderBy: 'account.id', retryTime: 100, handler })
    await consume(client, 'jobs', { orderBy: { key: 'account.id' }, retryTime: 100, handler })
    await until(() => done.length === 2)
    assert.deepEqual(done, steps)
  })

  it('lets a handler run for hours, and logs it once after 15 minutes', async (t) => {
    const logger = recordingLogger()
    const client = backend.connect(t, { logger })
    const [gate, started] = [deferred(), deferred()]
    const handler = (_data, _stream, { signal }) => {
      started.resolve(signal)
      return gate.promise
    }
    const { seen } = await consume(client, 'jobs', { handler })
    let now = 0
    t.mock.method(performance, 'now', () => now)
    t.mock.timers.enable({ apis: ['setTimeout'] })
    const id = await client.createProducer().add('jobs', { n: 1 })
    const signal = await started.promise
    const linesAfter = (minutes) => {
      now += minutes * 60_000
      t.mock.timers.tick(minutes * 60_000)
      return logger.warnings.length
    }
    assert.deepEqual([14, 1, 15, 180].map(linesAfter), [0, 1, 1, 1])
    t.mock.reset()
    assert.match(logger.warnings[0], new RegExp(`slow_handler.*"${id}".*15 minutes`))
    gate.resolve()
    assert.deepEqual([(await drained(client, 'jobs')).dead, seen.length, signal.aborted], [0, 1, false])
  })
})
