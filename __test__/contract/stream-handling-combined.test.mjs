// Batches, draining and retention, beside order across the group, its limits and its pauses.
import assert from 'node:assert/strict'
import { it } from 'node:test'
import { RetryLater } from 'feedwire'
import { forEachBackend } from '../support/backends.mjs'
import { consumeBatches, holding } from '../support/batching.mjs'
import { consume, fail, numbered } from '../support/consuming.mjs'
import { until } from '../support/wait.mjs'

const keyed = (count, keys) => numbered(count).map(({ n }) => ({ n, key: n % keys }))
const ORDER = { key: 'key' }

forEachBackend((backend) => {
  for (const by of [undefined, 'key']) {
    it(`does not let a batch wait for entries that a rate limit${by ? ' by key' : ''} holds back`, async (t) => {
      const client = backend.connect(t)
      await client.createProducer().addMany('jobs', keyed(20, 1))
      const times = []
      const handler = () => times.push(performance.now())
      const options = { batch: { size: 100, wait: '1h' }, rateLimit: { max: 5, per: 100, by }, handler }
      const { consumer, batches } = await consumeBatches(client, 'jobs', options)
      await until(() => batches.flat().length >= 15)
      // Nothing is held behind the last five, so they wait for a drain. In memory, that does not wait for their permits.
      await until(() => consumer.drain().then(() => batches.flat().length >= 20))
      const starts = batches.flatMap((batch, at) => batch.map(() => times[at]))
      assert.equal(starts.length, 20)
      assert.ok(
        starts.slice(5).every((time, at) => time - starts[at] >= 99),
        `${starts}`,
      )
    })
  }

  it('gathers a batch in one slot of the group, however its entries come', async (t) => {
    const client = backend.connect(t)
    const options = { batch: { size: 3, wait: '1h' }, groupConcurrency: 1 }
    const { batches, started } = await consumeBatches(client, 'jobs', options)
    for (const n of [0, 1, 2]) {
      await holding(client, 'jobs', n)
      await client.createProducer().add('jobs', { n })
    }
    await started(1)
    await client.createProducer().addMany('jobs', numbered(6, 3))
    await started(3)
    assert.deepEqual(batches, [
      [0, 1, 2],
      [3, 4, 5],
      [6, 7, 8],
    ])
  })

  it('keeps the order of each key while batches throw and their entries run alone', async (t) => {
    const client = backend.connect(t, { logger: false })
    await client.createProducer().addMany('jobs', keyed(40, 4))
    const finished = []
    const handler = (entries) => {
      assert.equal(new Set(entries.map(({ message }) => message.key)).size, entries.length)
      if (entries.some(({ message }) => message.n % 13 === 5)) throw new Error('bad row')
      finished.push(...entries.map(({ message }) => message))
    }
    const options = { batch: { size: 4 }, orderBy: ORDER, retries: 1, retryTime: 0, handler }
    const [{ consumer }] = await Promise.all([1, 2].map(() => consumeBatches(client, 'jobs', options)))
    await consumer.drain()
    const byKey = (messages) => messages.toSorted((a, b) => a.key - b.key)
    assert.deepEqual(byKey(finished), byKey(keyed(40, 4).filter(({ n }) => n % 13 !== 5)))
    assert.equal(await client.deadLetters('jobs', 'workers').count(), 3)
  })

  it('takes a RetryLater from a batch or for one entry, and spends no retry', async (t) => {
    const client = backend.connect(t)
    await client.createProducer().addMany('jobs', numbered(2))
    const calls = []
    const handler = (entries, _stream, { fail }) => {
      calls.push({ at: performance.now(), attempts: entries.map(({ attempt }) => attempt) })
      if (calls.length === 1) throw new RetryLater(80, { pauseGroup: true })
      if (calls.length === 2) fail(entries[1].id, new RetryLater(0))
    }
    const retryTime = () => assert.fail('It is no retry')
    const options = { batch: { size: 2, wait: '1h' }, retries: 0, retryTime, handler }
    const { consumer, batches, events, started } = await consumeBatches(client, 'jobs', options)
    await started(2)
    await consumer.drain()
    assert.deepEqual([batches, events['process-error']], [[[0, 1], [0, 1], [1]], []])
    assert.deepEqual(
      calls.flatMap(({ attempts }) => attempts),
      [1, 1, 1, 1, 1],
    )
    assert.ok(calls[1].at - calls[0].at >= 79)
  })

  it('starts no waiting batch in a pause, which a drain waits out', async (t) => {
    const client = backend.connect(t)
    const handler = () => Promise.reject(new RetryLater('1h', { pauseGroup: true }))
    const options = { batch: { size: 2, wait: '1h' }, concurrency: 2, handler }
    await client.createProducer().addMany('jobs', numbered(3))
    const { consumer, batches, started } = await consumeBatches(client, 'jobs', options)
    await started(1)
    await holding(client, 'jobs', 0)
    await assert.rejects(consumer.drain({ timeout: 100 }), { code: 'timeout' })
    assert.deepEqual(batches, [[0, 1]])
  })

  it('neither drains nor trims the entries that are held behind a retry', async (t) => {
    const client = backend.connect(t)
    const ids = await client.createProducer().addMany('jobs', keyed(6, 2))
    const handler = ({ message }) => message.n === 1 && fail()
    const options = { orderBy: ORDER, retryTime: '1h', retention: { finished: 0 }, handler }
    const { consumer, seen, messages } = await consume(client, 'jobs', options)
    await consumer.drain()
    assert.deepEqual(seen.map(({ message }) => message.n).sort(), [0, 1, 2, 4])
    await until(async () => (await client.xLen('jobs')) === 5)

    consumer.addAckMessage('jobs', ids[1])
    assert.deepEqual(
      (await messages(6)).slice(4).map(({ n }) => n),
      [3, 5],
    )
    await until(async () => (await client.xLen('jobs')) === 0)
  })

  it('frees a key when retention drops the letter that holds it', async (t) => {
    const client = backend.connect(t, { logger: false })
    await client.createProducer().addMany('jobs', keyed(2, 1))
    const handler = ({ message }) => message.n === 0 && fail()
    const options = { orderBy: { ...ORDER, onDead: 'hold' }, retries: 0, handler }
    const { consumer, seen } = await consume(client, 'jobs', options)
    await consumer.drain()
    assert.equal(seen.length, 1)
    await consumer.close()

    const retention = { finished: 0, deadLetters: { maxCount: 0 } }
    assert.deepEqual(await (await consume(client, 'jobs', { ...options, retention })).messages(1), [{ n: 1, key: 0 }])
  })
})
