// Rate limits, group concurrency and RetryLater.
import assert from 'node:assert/strict'
import { it } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { createClient, RetryLater } from 'feedwire'
import { forEachBackend } from '../support/backends.mjs'
import { consume, drained, fail, hang, numbered, sideKeys } from '../support/consuming.mjs'
import { recordingLogger } from '../support/logger.mjs'
import { deferred, until } from '../support/wait.mjs'

const numbers = (seen) => seen.map(({ message }) => message.n)
const stats = async (client) => (await client.streamStats('jobs')).groups[0]

/** The shortest time that holds `max + 1` of these starts. */
const tightest = (times, max) => Math.min(...times.slice(max).map((time, at) => time - times[at]))

forEachBackend((backend) => {
  it('lets no window hold more than max starts, over two consumers and with retries', async (t) => {
    const client = backend.connect(t)
    await client.createProducer().addMany('jobs', numbered(20))
    const times = []
    const handler = ({ message }, _stream, { attempt }) => {
      times.push(performance.now())
      return message.n % 4 === 0 && attempt === 1 ? fail() : sleep(20)
    }
    const options = { rateLimit: { max: 5, per: 200 }, concurrency: 3, retryTime: 0, handlerTimeout: '10s', handler }
    const workers = [await consume(client, 'jobs', options), await consume(client, 'jobs', options)]
    await drained(client, 'jobs')
    assert.equal(times.length, 25)
    assert.ok(tightest(times, 5) >= 200, `${tightest(times, 5)}`)
    await backend.pass(client, 250)
    await Promise.all(workers.map(({ consumer }) => consumer.close()))
    assert.deepEqual(await sideKeys(client), [])
  })

  it('gives each value its own limit, and one that is used up holds up no other', async (t) => {
    const logger = recordingLogger()
    const client = backend.connect(t, { logger })
    const loud = numbered(1500).map(({ n }) => ({ n, tenant: 'loud' }))
    const quiet = [1500, 1501, 1502].map((n) => ({ n, tenant: 'quiet' }))
    await client.createProducer().addMany('jobs', [...loud, ...quiet, ...numbered(3, 1503)])
    const limited = await consume(client, 'jobs', { rateLimit: { max: 2, per: '1h', by: 'tenant' } })
    await until(async () => limited.seen.length >= 6 && (await stats(client)).lag + (await stats(client)).pending === 0)
    assert.deepEqual(numbers(limited.seen), [0, 1, 1500, 1501, 1503, 1504])
    assert.equal(await client.trimAcknowledged('jobs'), 2)
    assert.match(logger.warnings.join(), /rate_key_missing.*no "tenant"/)
  })

  it('runs what a limit holds once the option is taken away', async (t) => {
    const client = backend.connect(t)
    await client.createProducer().addMany('jobs', Array(4).fill({ tenant: 1 }))
    const { consumer } = await consume(client, 'jobs', { rateLimit: { max: 1, per: 300, by: 'tenant' } })
    await until(async () => (await stats(client)).lag === 0)
    await consumer.close()
    await (await consume(client, 'jobs')).consumer.drain()
    assert.equal(await client.trimAcknowledged('jobs'), 4)
  })

  it('keeps order by key under a limit by another field', async (t) => {
    const client = backend.connect(t)
    const messages = numbered(24).map(({ n }) => ({ n, key: n % 3, tenant: n % 2 }))
    await client.createProducer().addMany('jobs', messages)
    const started = []
    const handler = ({ message }) => void started.push({ ...message, at: performance.now() })
    const options = { orderBy: { key: 'key' }, rateLimit: { max: 3, per: 100, by: 'tenant' }, groupConcurrency: 2 }
    await Promise.all([1, 2].map(() => consume(client, 'jobs', { ...options, concurrency: 4, handler })))
    await until(() => started.length === 24)
    const inOrder = (list) => list.toSorted((a, b) => a.key - b.key).map(({ n }) => n)
    assert.deepEqual(inOrder(started), inOrder(messages))
    for (const tenant of [0, 1]) {
      const times = started.filter((start) => start.tenant === tenant).map(({ at }) => at)
      assert.ok(tightest(times, 3) >= 100)
    }
  })

  for (const batch of [undefined, { size: 4 }]) {
    it(`runs exactly groupConcurrency ${batch ? 'batches' : 'handlers'} at once`, async (t) => {
      const client = backend.connect(t)
      await client.createProducer().addMany('jobs', numbered(60))
      const gate = deferred()
      let [running, most, handled] = [0, 0, 0]
      async function executable(given) {
        most = Math.max(most, ++running)
        await gate.promise.then(() => sleep(2))
        running--
        handled += given.length ?? 1
      }
      for (const _ of [1, 2, 3]) {
        const consumer = client.createConsumer({ group: 'workers', concurrency: 2, groupConcurrency: 3 })
        await consumer.listen({ name: 'jobs', batch, executable })
      }
      await until(() => running === 3)
      gate.resolve()
      await until(() => handled === 60)
      assert.equal(most, 3)
    })
  }

  it("returns a dead consumer's share with its leases, and takes the latest listen's figure", async (t) => {
    const client = backend.connect(t)
    await client.createProducer().addMany('jobs', numbered(6))
    const doomed = client.duplicate()
    const options = { concurrency: 10, claimAfter: 400, maxStalls: 9 }
    await (await consume(doomed, 'jobs', { ...options, groupConcurrency: 2, handler: hang })).messages(2)
    doomed.disconnect()
    const gate = deferred()
    const heir = await consume(client, 'jobs', { ...options, groupConcurrency: 2, handler: () => gate.promise })
    assert.deepEqual(await heir.messages(2), numbered(2))
    await (
      await consume(client, 'jobs', { ...options, concurrency: 1, groupConcurrency: 5, handler: () => gate.promise })
    ).messages(0)
    await until(async () => (await stats(client)).pending === 5)
    assert.ok(heir.seen.length >= 4)
    gate.resolve()
  })

  it('runs an entry again after RetryLater, which spends no retry and is no failure', async (t) => {
    const client = backend.connect(t)
    await client.createProducer().add('jobs', { n: 0 })
    const times = []
    const handler = () => times.push(Date.now()) < 4 && Promise.reject(new RetryLater('30ms'))
    const { seen, events } = await consume(client, 'jobs', { retries: 0, handler })
    assert.equal((await drained(client, 'jobs')).dead, 0)
    assert.deepEqual(
      [seen.map(({ attempt }) => attempt), events['process-error'], events.retry],
      [[1, 1, 1, 1], [], []],
    )
    assert.ok(tightest(times, 1) >= 29)
  })

  for (const options of [{}, { orderBy: { key: 'key' } }]) {
    it(`starts nothing during a pauseGroup, here or in a new consumer${options.orderBy ? ', and keeps order' : ''}`, async (t) => {
      const client = backend.connect(t)
      await client.createProducer().addMany(
        'jobs',
        numbered(300).map(({ n }) => ({ n, key: 'same' })),
      )
      const [finished, early] = [[], []]
      let pausedAt
      const handler = ({ message }) => {
        if (Date.now() < pausedAt + 799) early.push(message.n)
        if (message.n === 200 && pausedAt === undefined) {
          pausedAt = Date.now()
          throw new RetryLater(800, { pauseGroup: true })
        }
        finished.push(message.n)
      }
      await consume(client, 'jobs', { ...options, handler })
      await until(async () => pausedAt && (finished.length > 200 || (await stats(client)).retrying > 0))
      await consume(client, 'jobs', { ...options, handler })
      await until(() => finished.length === 300)
      assert.deepEqual([early, new Set(finished).size], [[], 300])
      if (options.orderBy)
        assert.deepEqual(
          finished,
          finished.toSorted((a, b) => a - b),
        )
    })
  }

  it('fails an attempt whose RetryLater has no duration, and says why', async (t) => {
    const client = backend.connect(t, { logger: false })
    await client.createProducer().add('jobs', { n: 0 })
    await consume(client, 'jobs', { retries: 0, handler: () => Promise.reject(new RetryLater('soon')) })
    await drained(client, 'jobs')
    assert.match((await client.deadLetters('jobs', 'workers').list())[0].error, /RetryLater's time cannot be "soon"/)
    assert.throws(() => new RetryLater('1s', { pause: true }), { code: 'invalid_option', message: /pauseGroup/ })
  })

  it('refuses bad limits when they are given', async (t) => {
    const client = backend.connect(t)
    for (const [options, message] of [
      [{ rateLimit: 20 }, /must be an object/],
      [{ rateLimit: { max: 20 } }, /needs max and per/],
      [{ rateLimit: { max: 0, per: '1s' } }, /from 1 to 100000/],
      [{ rateLimit: { max: 1, per: 0 } }, /at least/],
      [{ rateLimit: { max: 1, per: '400d' } }, /366 days/],
      [{ rateLimit: { max: 1, duration: 1000 } }, /duration is per/],
      [{ rateLimit: { max: 1, per: '1s', by: '.a' } }, /by must be a field/],
      [{ groupConcurrency: 1.5 }, /whole number/],
    ]) {
      assert.throws(() => client.createConsumer({ group: 'g', ...options }), { code: 'invalid_option', message })
    }
  })
})

for (const by of [undefined, 'tenant']) {
  it(`moves a rate limit${by ? ' by key' : ''} and a pause with advanceTime`, async (t) => {
    const client = createClient('memory://')
    t.after(() => client.close())
    const handler = () => seen.length === 7 && Promise.reject(new RetryLater('1d', { pauseGroup: true }))
    const { seen } = await consume(client, 'jobs', { rateLimit: { max: 3, per: '1h', by }, handler })
    await client.createProducer().addMany('jobs', Array(12).fill({ tenant: 1 }))
    const counts = []
    for (const time of ['30m', '31m', '1h', '23h', '61m', '1d'])
      counts.push(await client.advanceTime(time).then(() => seen.length))
    assert.deepEqual(counts, [3, 6, 7, 7, 10, 13])
  })
}
