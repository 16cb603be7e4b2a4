// Order by key across a whole group.
import assert from 'node:assert/strict'
import { it } from 'node:test'
import { setTimeout as sleep, setImmediate as turn } from 'node:timers/promises'
import { UnrecoverableError } from 'feedwire'
import { forEachBackend } from '../support/backends.mjs'
import { consume, drained, fail, hang, numbered, sideKeys } from '../support/consuming.mjs'
import { recordingLogger } from '../support/logger.mjs'
import { createRandom } from '../support/random.mjs'
import { deferred, until } from '../support/wait.mjs'

const orderBy = { key: 'key' }
const keyed = (keys) => [...keys].map((key, n) => ({ key, n }))
const numbers = (seen) => seen.map(({ message }) => message.n)
const byKey = (messages) => messages.toSorted((a, b) => a.key.localeCompare(b.key))

forEachBackend((backend) => {
  it('keeps each key in order through three consumers, retries and deploys, and leaves no key behind', async (t) => {
    const client = backend.connect(t)
    const random = createRandom(5)
    const messages = keyed(numbered(900).map(() => (random.chance(0.4) ? 'hot' : `k${random.int(30)}`)))
    const [finished, running, overlaps] = [[], new Set(), []]
    async function handler({ message }, _stream, { attempt }) {
      if (running.has(message.key)) overlaps.push(message)
      running.add(message.key)
      await (message.n % 40 === 0 ? sleep(5) : turn())
      running.delete(message.key)
      if (message.n % 37 === 0 && attempt < 3) throw new Error('down')
      finished.push(message)
    }
    const start = () => consume(client, 'jobs', { orderBy, concurrency: 4, retryTime: [0, 10], handler })
    const workers = [await start(), await start(), await start()]
    for (let from = 0; from < 900; from += 300) {
      await client.createProducer().addMany('jobs', messages.slice(from, from + 300))
      await until(() => finished.length >= from + 150)
      await workers.shift().consumer.close()
      workers.push(await start())
    }
    await until(() => finished.length >= 900)
    await Promise.all(workers.map(({ consumer }) => consumer.close()))
    assert.deepEqual([byKey(finished), overlaps, await sideKeys(client)], [byKey(messages), [], []])
  })

  it('lets no key hold up another, though it is slow, retrying or deep', async (t) => {
    const client = backend.connect(t)
    await client.createProducer().addMany('jobs', keyed([...Array(2500).fill('slow'), 'retry', 'retry', 'free']))
    const handler = ({ message: { key } }) => (key === 'slow' ? hang() : key === 'retry' && fail())
    const { seen, messages, consumer } = await consume(client, 'jobs', {
      orderBy,
      concurrency: 2,
      retryTime: '1h',
      handler,
    })
    await messages(3)
    assert.deepEqual(numbers(seen), [0, 2500, 2502])
    assert.equal(await client.trimAcknowledged('jobs'), 0)
    await consumer.close({ timeout: 0 })
  })

  it('works through a quick, deep key that lies among the entries of a stuck one', async (t) => {
    const client = backend.connect(t)
    const all = keyed([...numbered(3000).map(({ n }) => (n % 1000 < 100 ? 'stuck' : 'quick')), 'last'])
    await client.createProducer().addMany('jobs', all)
    const handler = ({ message: { key } }) => key === 'stuck' && fail()
    const { messages } = await consume(client, 'jobs', { orderBy, concurrency: 4, retryTime: '1h', handler })
    const expected = all.filter(({ key, n }) => key !== 'stuck' || n === 0)
    assert.deepEqual(byKey(await messages(expected.length)), byKey(expected))
  })

  it("resumes a dead consumer's keys at their first unacknowledged entries", async (t) => {
    const client = backend.connect(t)
    await client.createProducer().addMany('jobs', keyed('ab'.repeat(150)))
    const doomed = client.duplicate()
    const options = { orderBy, concurrency: 2, claimAfter: 400 }
    await (
      await consume(doomed, 'jobs', { ...options, handler: ({ message }) => message.n >= 200 && hang() })
    ).messages(202)
    doomed.disconnect()
    const { seen } = await consume(client, 'jobs', options)
    await until(() => numbers(seen).includes(298) && numbers(seen).includes(299))
    for (const key of 'ab') {
      const own = numbers(seen.filter(({ message }) => message.key === key))
      assert.ok(own[0] <= 201 && own.every((n, at) => n === own[0] + 2 * at), `${own}`)
    }
  })

  it('goes on past a dead letter, and runs its replay in turn', async (t) => {
    const client = backend.connect(t)
    const [gate, dead] = [deferred(), client.deadLetters('jobs', 'workers')]
    await client.createProducer().addMany('jobs', keyed('aaa'))
    const handler = ({ message }) => (message.n === 1 ? gate.promise : message.n === 0 && runs++ === 0 && fail())
    let runs = 0
    const { seen, messages } = await consume(client, 'jobs', { orderBy, concurrency: 4, retries: 0, handler })
    await messages(2)
    assert.equal(await dead.replay(), 1)
    await backend.pass(client, 500)
    assert.equal(seen.length, 2)
    gate.resolve()
    await messages(4)
    assert.deepEqual(numbers(seen).toSorted(), [0, 0, 1, 2])
  })

  for (const [remedy, expected] of [
    ['replay', [0, 2, 0, 1, 3]],
    ['purge', [0, 2, 1, 3]],
  ]) {
    it(`holds a key at its dead letter, through a restart and a trim, until a ${remedy}`, async (t) => {
      const client = backend.connect(t, { logger: false })
      const started = []
      const handler = ({ message }) => started.push(message.n) === 1 && Promise.reject(new UnrecoverableError())
      const options = { orderBy: { key: 'key', onDead: 'hold' }, handler }
      await client.createProducer().addMany('jobs', keyed('aab'))
      const first = await consume(client, 'jobs', options)
      await first.messages(2)
      await first.consumer.close()
      const second = await consume(client, 'jobs', options)
      await client.createProducer().add('jobs', { key: 'a', n: 3 })
      await until(async () => (await client.streamStats('jobs')).groups[0].lag === 0)
      assert.deepEqual([started, await client.trimAcknowledged('jobs')], [[0, 2], 1])

      await client.deadLetters('jobs', 'workers')[remedy]()
      await until(() => started.includes(3))
      await second.consumer.close()
      await client.trimAcknowledged('jobs')
      assert.deepEqual([started, await sideKeys(client)], [expected, []])
    })
  }

  it('runs what is held when the option is taken away, behind a dead letter too', async (t) => {
    const client = backend.connect(t, { logger: false })
    await client.createProducer().addMany('jobs', keyed('aaaa'))
    const ordered = await consume(client, 'jobs', {
      orderBy: { key: 'key', onDead: 'hold' },
      retries: 0,
      handler: fail,
    })
    await until(async () => ordered.events['retry-failed'].length > 0 && (await drained(client, 'jobs')))
    await ordered.consumer.close()
    const { messages, seen } = await consume(client, 'jobs')
    await messages(3)
    assert.deepEqual(numbers(seen), [1, 2, 3])
  })

  it('frees a key whose entries are acknowledged by hand or deleted', async (t) => {
    const client = backend.connect(t, { logger: false })
    const ids = await client.createProducer().addMany('jobs', keyed('aaaa'))
    const handler = ({ message }) => message.n === 0 && fail()
    const { consumer, seen, events } = await consume(client, 'jobs', { orderBy, retryTime: '1h', handler })
    await until(async () => {
      const { lag, pending, retrying } = (await client.streamStats('jobs')).groups[0]
      return lag + pending === 0 && retrying === 1
    })
    await client.xdel('jobs', ids[2])
    consumer.addAckMessage('jobs', ids[1])
    consumer.addAckMessage('jobs', ids[0])
    await until(() => seen.length === 2)
    await consumer.close()
    assert.deepEqual(
      [numbers(seen), events['entry-lost'], await sideKeys(client)],
      [[0, 3], [[{ stream: 'jobs', group: 'workers', id: ids[2] }]], []],
    )
  })

  it('mends a turn that another program has finished', async (t) => {
    const client = backend.connect(t)
    const ids = await client.createProducer().addMany('jobs', keyed('aa'))
    const doomed = client.duplicate()
    await (await consume(doomed, 'jobs', { orderBy, concurrency: 2, handler: hang })).messages(1)
    doomed.disconnect()
    await client.xack('jobs', 'workers', ids[0])
    assert.deepEqual(await (await consume(client, 'jobs', { orderBy, claimAfter: '1h' })).messages(1), [
      { key: 'a', n: 1 },
    ])
  })

  it('runs everything again, in order, when the group is moved back over held entries', async (t) => {
    const client = backend.connect(t)
    const gate = deferred()
    await client.createProducer().addMany('jobs', keyed('aaaa'))
    const handler = ({ message }) => message.n === 1 && gate.promise
    const { consumer, seen, messages } = await consume(client, 'jobs', {
      orderBy,
      concurrency: 2,
      maxStalls: 0,
      handler,
    })
    await messages(2)
    await allRead(client)
    await client.xgroup('SETID', 'jobs', 'workers', (await client.xrange('jobs', '-', '+'))[0][0])
    await allRead(client)
    gate.resolve()
    await messages(5)
    await consumer.close()
    assert.deepEqual([numbers(seen), await sideKeys(client)], [[0, 1, 1, 2, 3], []])
  })

  it('reads a key by its path, whatever it holds, and warns once of entries that have none', async (t) => {
    const logger = recordingLogger()
    const client = backend.connect(t, { logger })
    const odd = ['', ' ', 'a b', '#', 'é😀\n\0', 'x'.repeat(5000), 0.1, 2 ** 53, true]
    const alike = [
      [7, '7'],
      [
        { a: 1, b: [2] },
        { b: [2], a: 1 },
      ],
      ...odd.map((id) => [id, id]),
    ]
    const lacking = [{ account: { id: null } }, { account: {} }, { account: 'text' }, { other: 1 }]
    const pairs = alike.flatMap(([a, b]) => [
      { account: { id: a } },
      { account: { id: b, cut: '\ud83d' }, isSecond: true },
    ])
    await client
      .createProducer()
      .addMany('jobs', [...pairs, ...lacking, ...lacking, { 'account.id': 7, isSecond: true }])
    const gate = deferred()
    const options = { orderBy: { key: 'account.id' }, concurrency: 100, handler: () => gate.promise }
    const { messages } = await consume(client, 'jobs', options)
    await allRead(client)
    const first = await messages(alike.length + 1)
    assert.deepEqual([first.length, first.filter(({ isSecond }) => isSecond)], [alike.length + 1, []])
    gate.resolve()
    await messages(2 * alike.length + 9)
    assert.equal(logger.warnings.length, 1)
    assert.match(logger.warnings[0], /order_key_missing.*no "account\.id"/)
  })

  it('gives a batch one entry of a key', async (t) => {
    const client = backend.connect(t)
    const messages = keyed('abcabcaabb'.repeat(6))
    await client.createProducer().addMany('jobs', messages)
    const batches = []
    const executable = (entries) => void batches.push(entries.map(({ message }) => message))
    await client
      .createConsumer({ group: 'workers', orderBy, concurrency: 2 })
      .listen({ name: 'jobs', batch: { size: 10 }, executable })
    await until(() => batches.flat().length === 60)
    assert.deepEqual(byKey(batches.flat()), byKey(messages))
    assert.ok(batches.every((batch) => new Set(batch.map(({ key }) => key)).size === batch.length))
    assert.ok(batches.some((batch) => batch.length > 1))
  })

  it('refuses bad options', (t) => {
    const client = backend.connect(t)
    for (const [orderBy, message] of [
      [{}, /needs a key/],
      [{ keys: 'a' }, /Did you mean key/],
      [{ key: 'a..b' }, /path such as/],
      ['a..b', /orderBy must be a field/],
      [{ key: 'a'.repeat(257) }, /256 bytes/],
      [{ key: 'a', onDead: 'stop' }, /'continue', 'hold'/],
      [['a'], /must be an object/],
    ]) {
      assert.throws(() => client.createConsumer({ group: 'g', orderBy }), { code: 'invalid_option', message })
    }
  })
})

function allRead(client) {
  return until(async () => (await client.streamStats('jobs')).groups[0].lag === 0)
}
