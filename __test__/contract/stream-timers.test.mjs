import assert from 'node:assert/strict'
import { it } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { forEachBackend } from '../support/backends.mjs'
import { consume, drained, fail, numbered } from '../support/consuming.mjs'
import { scanKeys } from '../support/keys.mjs'
import { until } from '../support/wait.mjs'

const timeOf = (id) => Number.parseInt(id, 10)

forEachBackend((backend) => {
  function open(t, options) {
    const client = backend.connect(t)
    return { client, producer: client.createProducer(options), timers: client.timers('jobs') }
  }

  it('enters the stream once for every group, never early, with its types and its time', async (t) => {
    const { client, producer, timers } = open(t)
    const message = { n: 1, at: new Date(5), bytes: Buffer.of(0, 255), text: 'é'.repeat(70_000) }
    const contexts = []
    const handler = (_data, _stream, { dueAt, headers }) => contexts.push({ dueAt, headers })
    const key = await producer.add('jobs', message, { delay: 300, headers: { a: 'b' } })
    const [waiting] = await timers.list()
    assert.deepEqual(waiting, { key, dueAt: waiting.dueAt, message, headers: { a: 'b' } })

    const groups = await Promise.all(['one', 'two'].map((group) => consume(client, 'jobs', { group, handler })))
    for (const { messages } of groups) assert.deepEqual(await messages(1), [message])
    assert.deepEqual(contexts, Array(2).fill({ dueAt: waiting.dueAt, headers: { a: 'b' } }))
    assert.ok(timeOf(groups[0].seen[0].id) >= waiting.dueAt)
    assert.deepEqual([await client.xLen('jobs'), await timers.count()], [1, 0])
  })

  it('orders by time and then by call, with the past due at once, and leaves no key', async (t) => {
    const { client, producer } = open(t)
    const at = Date.now() - 1000
    const adding = numbered(600, 1).map((message) => producer.add('jobs', message, { at }))
    await Promise.all([...adding, producer.add('jobs', { n: 0 }, { at: new Date(at - 1) })])
    const keys = await producer.addMany('jobs', numbered(600, 601), { at })
    assert.equal(new Set(keys).size, 600)

    const runners = [client.runTimers(['jobs']), client.runTimers('jobs')]
    await until(async () => (await client.timers('jobs').count()) === 0)
    await Promise.all(runners.map((runner) => runner.close()))
    assert.deepEqual(
      (await client.xRange('jobs', '-', '+')).map(({ message }) => Number(message.n)),
      numbered(1201).map(({ n }) => n),
    )
    if (backend.name !== 'acl') assert.deepEqual(await client.keys('*'), ['jobs'])

    await producer.add('jobs', { n: 1 }, { delay: 0 })
    await backend.pass(client, 500)
    assert.equal(await client.timers('jobs').count(), 1)
  })

  it('is due at once with a negative delay, and takes its time as text with a zone', async (t) => {
    const { client, producer, timers } = open(t)
    for (const at of ['2099-01-31T13:00:00+01:00', '2099-01-31T12:00Z', '2099-01-31 07:00:00-05']) {
      await producer.add('jobs', { at }, { at })
    }
    assert.deepEqual(
      (await timers.list()).map(({ dueAt }) => dueAt),
      Array(3).fill(Date.UTC(2099, 0, 31, 12)),
    )
    for (const delay of [-5, '-1h']) await producer.add('jobs', { delay }, { delay })
    assert.deepEqual(await (await consume(client, 'jobs')).messages(2), [{ delay: -5 }, { delay: '-1h' }])
  })

  it("keeps to its producer's maxLen", async (t) => {
    const { client, producer, timers } = open(t, { maxLen: 2 })
    await producer.addMany('jobs', numbered(5), { delay: 0 })
    assert.deepEqual(
      (await timers.list()).map(({ message }) => message),
      numbered(5),
    )
    client.runTimers('jobs')
    await until(async () => (await timers.count()) === 0)
    assert.equal(await client.xLen('jobs'), 2)
  })

  it('is not repeated while it waits, however short dedupeFor, nor within that afterwards', async (t) => {
    const { client, producer, timers } = open(t)
    await producer.add('jobs', { n: 1 }, { key: 'long', delay: '1h', dedupeFor: 1 })
    await backend.pass(client, 20)
    assert.equal(await producer.add('jobs', { n: 2 }, { key: 'long', delay: 0 }), 'long')
    assert.equal(await producer.add('jobs', { n: 3 }, { key: 'long' }), 'long')

    await producer.add('jobs', { n: 4 }, { key: 4, delay: 0 })
    await (await consume(client, 'jobs')).messages(1)
    assert.equal(await producer.add('jobs', { n: 5 }, { key: 4, delay: 0 }), '4')
    assert.deepEqual(
      (await timers.list()).map(({ message }) => message),
      [{ n: 1 }],
    )
    assert.equal(await client.xLen('jobs'), 1)
  })

  it('is cancelled only if it will never run, and that frees its key', async (t) => {
    const { client, producer, timers } = open(t)
    await producer.add('jobs', { n: -1 }, { key: 'k', delay: '1h' })
    assert.deepEqual([await producer.cancel('jobs', 'k'), await producer.cancel('jobs', 'k')], [true, false])
    assert.match(await producer.add('jobs', { n: -2 }, { key: 'k' }), /^\d+-\d+$/)
    assert.equal(await producer.cancel('jobs', 'k'), false)

    const { seen } = await consume(client, 'jobs')
    const raced = numbered(200).map(async ({ n }) => {
      await producer.add('jobs', { n }, { key: n, delay: 500 })
      await sleep(400 + n)
      return (await producer.cancel('jobs', n)) ? [] : n
    })
    const tooLate = (await Promise.all(raced)).flat()
    await drained(client, 'jobs')
    assert.deepEqual(
      seen.map(({ message }) => message.n),
      [-2, ...tooLate],
    )
    assert.equal(await timers.count(), 0)
  })

  it('is replaced while it waits, up to maxWait, and made anew once it has run', async (t) => {
    const { client, producer, timers } = open(t)
    const push = (n, options) => producer.add('jobs', { n }, { key: 'k', replace: true, ...options })
    await push(1, { delay: '1h' })
    const [first] = await timers.list()
    await push(2, { delay: '3h' })
    assert.ok((await timers.list())[0].dueAt >= first.dueAt + 7_200_000)
    await push(3, { delay: '3h', maxWait: '2h' })
    assert.deepEqual(await timers.list(), [{ key: 'k', dueAt: first.dueAt + 3_600_000, message: { n: 3 } }])

    const { messages } = await consume(client, 'jobs')
    assert.equal(await push(4, { delay: 0 }), 'k')
    await messages(1)
    await push(5, { delay: 0 })
    assert.deepEqual(await messages(2), [{ n: 4 }, { n: 5 }])
  })

  it('is listed in pages, which go on past a timer that has gone', async (t) => {
    const { producer, timers } = open(t)
    const [at, text] = [Date.now() + 3_600_000, 'x'.repeat(1 << 20)]
    await Promise.all(numbered(12).map(({ n }) => producer.add('jobs', { n, text }, { key: `k${n}`, at: at + n })))
    const numbers = async (page) => (await timers.list(page)).map(({ message }) => message.n)
    const first = await timers.list({ limit: '10' })
    assert.equal(first.length, 10)
    assert.deepEqual(await numbers({ after: first[9] }), [10, 11])
    assert.deepEqual(await numbers({ after: 'k3', limit: 2 }), [4, 5])
    await producer.cancel('jobs', 'k9')
    assert.deepEqual(await numbers({ after: first[9] }), [10, 11])
    await assert.rejects(timers.list({ limit: 1001 }), { code: 'invalid_option' })
  })

  it('wakes a consumer that listens to many idle streams', async (t) => {
    const { client, producer } = open(t)
    const { messages } = await consume(
      client,
      numbered(1500).map(({ n }) => `{idle}${n}`),
    )
    // The consumer's first look finds the one timer. Of the other, only the bell can tell it.
    await producer.add('{idle}7', { n: 7 }, { delay: 100 })
    assert.deepEqual(await messages(1), [{ n: 7 }])
    await until(async () => (await scanKeys(client, '*{idle}8:*:bell')).length > 0)
    await producer.add('{idle}8', { n: 8 }, { delay: 100 })
    assert.deepEqual(await messages(2), [{ n: 7 }, { n: 8 }])
  })

  if (!backend.isMemory) return

  it('follows advanceTime, through slow handlers, their retries and the timers that they set', async (t) => {
    const { client, producer } = open(t)
    const runs = []
    async function handler({ message: { n } }, _stream, { attempt }) {
      await sleep(150)
      runs.push(`${n}.${attempt}`)
      if (n === 1 && attempt === 1) return fail()
      if (n === 1) await producer.add('jobs', { n: 3 }, { delay: '2d' })
    }
    await consume(client, 'jobs', { retryTime: '1h', handler })
    await producer.add('jobs', { n: 1 }, { delay: '1d' })
    await producer.add('jobs', { n: 2 }, { delay: '2d' })
    await client.advanceTime('23h')
    assert.deepEqual(runs, [])
    await client.advanceTime('30d')
    assert.deepEqual(runs, ['1.1', '1.2', '2.1', '3.1'])
  })
})
