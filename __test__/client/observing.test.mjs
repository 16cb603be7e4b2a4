import assert from 'node:assert/strict'
import { AsyncLocalStorage } from 'node:async_hooks'
import { execFileSync } from 'node:child_process'
import { tracingChannel } from 'node:diagnostics_channel'
import { it } from 'node:test'
import { openFeedStore, RetryLater } from 'feedwire'
import { forEachBackend } from '../support/backends.mjs'
import { consume, numbered } from '../support/consuming.mjs'
import { skipWithout } from '../support/programs.mjs'
import { until } from '../support/wait.mjs'

/** Records a tracing channel's events until the test ends. */
function watch(t, name) {
  const events = []
  const record = (event) => [event, (context) => events.push({ event, ...context })]
  const subscribers = Object.fromEntries(['start', 'asyncEnd', 'error'].map(record))
  tracingChannel(name).subscribe(subscribers)
  t.after(() => tracingChannel(name).unsubscribe(subscribers))
  return events
}

forEachBackend((backend) => {
  /** Five entries: three succeed, one is a dead letter after a retry, and one is added after the consumer closed. */
  async function afterSomeWork(t, stream) {
    const client = backend.connect(t)
    const producer = client.createProducer()
    await Promise.all([
      producer.addMany(stream, numbered(3)),
      producer.add(stream, { n: 3 }),
      producer.add('other', { n: 0 }),
    ])
    await assert.rejects(producer.add(stream, {}))
    const handler = ({ message }) => assert.notEqual(message.n, 1)
    const { consumer, events, messages } = await consume(client, stream, { retries: 1, retryTime: 0, handler })
    await Promise.all([messages(5), until(() => events['retry-failed'].length > 0)])
    await consumer.close()
    await producer.add(stream, { n: 4 })
    return client.metrics()
  }

  it('counts what was added and handled, and shows the lag', async (t) => {
    const lines = (await afterSomeWork(t, 'jobs')).split('\n')
    const group = 'stream="jobs",group="workers"'
    for (const sample of [
      'entries_added_total{stream="jobs"} 5',
      'entries_added_total{stream="other"} 1',
      `entries_handled_total{${group}} 3`,
      `handler_failures_total{${group}} 2`,
      `retries_total{${group}} 1`,
      `dead_letters_total{${group}} 1`,
      `handler_duration_seconds_bucket{${group},le="+Inf"} 5`,
      `handler_duration_seconds_count{${group}} 5`,
      `group_lag{${group}} 1`,
      `group_pending{${group}} 0`,
      `group_dead{${group}} 1`,
    ]) {
      assert.ok(lines.includes(`feedwire_${sample}`), `${sample} is not in:\n${lines.join('\n')}`)
    }
  })

  async function assertSamples(client, options, samples) {
    const lines = (await client.metrics(options)).split('\n')
    assert.deepEqual(
      samples.filter((sample) => !lines.includes(`feedwire_${sample}`)),
      [],
      lines.join('\n'),
    )
  }

  it('counts adds in a transaction, and repeats and RetryLater apart', async (t) => {
    const client = backend.connect(t)
    const [producer, message] = [client.createProducer(), { n: 1 }]
    const [id, repeat] = await Promise.all([1, 2].map(() => producer.add('jobs', message, { key: 'a' })))
    const timer = { key: 'b', delay: '1h' }
    for (const options of [timer, timer, { ...timer, replace: true }]) {
      assert.equal(await producer.add('jobs', message, options), 'b')
    }
    const replies = await client
      .multi()
      .add('jobs', message, { key: 'a' })
      .add('jobs', message, timer)
      .add('jobs', message, { key: 'c' })
      .add('jobs', message)
      .exec()
    assert.deepEqual([repeat, ...replies.slice(0, 2)], [id, id, 'b'])
    const { consumer } = await consume(client, 'jobs', { handler: () => Promise.reject(new RetryLater('1h')) })
    await consumer.drain()
    await assertSamples(client, {}, [
      'entries_added_total{stream="jobs"} 4',
      'entries_deduplicated_total{stream="jobs"} 5',
      'entries_handled_total{stream="jobs",group="workers"} 0',
      'handler_failures_total{stream="jobs",group="workers"} 0',
      'entries_postponed_total{stream="jobs",group="workers"} 3',
    ])
  })

  it('shows overdue timers, and a stream that no group reads', async (t) => {
    const client = backend.connect(t)
    for (const options of [{}, { delay: 1 }, { delay: '1h' }])
      await client.createProducer().add('jobs', { n: 1 }, options)
    await backend.pass(client, 20)
    const counts = { length: 1, groups: 0, timers: 2, overdue_timers: 1 }
    const samples = Object.entries(counts).map(([name, count]) => `stream_${name}{stream="jobs"} ${count}`)
    await assertSamples(client, { streams: 'jobs' }, samples)
    const ages = (await client.metrics({ streams: 'jobs' })).match(/(?<=^feedwire_stream_\w+_seconds\S+ ).*/gm)
    assert.deepEqual(
      ages.map((seconds) => seconds > 0.01),
      [true, true],
    )
  })

  it('writes metrics that promtool accepts, whatever a stream is called', {
    skip: skipWithout('promtool', 'It comes with Prometheus.'),
  }, async (t) => {
    const input = await afterSomeWork(t, 'a"b\\c\nd é')
    assert.match(input, /stream="a\\"b\\\\c\\nd é"/)
    execFileSync('promtool', ['check', 'metrics'], { input })
    assert.throws(() => execFileSync('promtool', ['check', 'metrics'], { input: `${input}}`, stdio: 'pipe' }))
  })

  it('traces adds and handlers, with their results and errors', async (t) => {
    const [adds, attempts] = [watch(t, 'feedwire:add'), watch(t, 'feedwire:handle')]
    const client = backend.connect(t)
    const id = await client.createProducer().add('jobs', { n: 1 })
    const added = { stream: 'jobs', messages: [{ n: 1 }] }
    assert.deepEqual(adds, [
      { event: 'start', ...added },
      { event: 'asyncEnd', ...added, result: id },
    ])

    const error = new Error('once')
    const handler = (_data, _stream, { attempt }) => (attempt === 1 ? Promise.reject(error) : 'done')
    await consume(client, 'jobs', { retryTime: 0, handler })
    await until(() => attempts.length === 5)
    const entry = { stream: 'jobs', group: 'workers', id, message: { n: 1 } }
    assert.deepEqual(attempts, [
      { event: 'start', ...entry, attempt: 1 },
      { event: 'error', ...entry, attempt: 1, error },
      { event: 'asyncEnd', ...entry, attempt: 1, error },
      { event: 'start', ...entry, attempt: 2 },
      { event: 'asyncEnd', ...entry, attempt: 2, result: 'done' },
    ])
  })

  it('gives each caller its own context back, although their calls cross together', async (t) => {
    const storage = new AsyncLocalStorage()
    const client = storage.run('opener', () => backend.connect(t))
    const [producer, store] = [client.createProducer(), await openFeedStore(client)]
    const request = async (n) => {
      const seen = []
      const note = () => seen.push(storage.getStore())
      await producer.add('jobs', n % 7 === 0 ? {} : { n }).then(note, note)
      await store.getUser('nobody').then(note)
      await client.xLen('jobs').then(note)
      note()
      return seen
    }
    const seen = await Promise.all(numbered(300).map(({ n }) => storage.run(n, request, n)))
    assert.deepEqual(
      seen,
      numbered(300).map(({ n }) => [n, n, n, n]),
    )
  })

  it('starts each handler in the context of listen, whatever the one before entered', async (t) => {
    const storage = new AsyncLocalStorage()
    const client = storage.run('opener', () => backend.connect(t))
    await client.createProducer().addMany('jobs', numbered(100))
    const seen = []
    const handler = async ({ message }) => {
      const atStart = storage.getStore()
      storage.enterWith(message.n)
      await undefined
      seen.push([atStart, storage.getStore()])
    }
    await storage.run('listener', () => consume(client, 'jobs', { handler }))
    await until(() => seen.length === 100)
    assert.deepEqual(
      seen,
      numbered(100).map(({ n }) => ['listener', n]),
    )
  })
})
