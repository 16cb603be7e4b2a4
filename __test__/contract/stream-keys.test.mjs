import assert from 'node:assert/strict'
import { it } from 'node:test'
import { createClient } from 'feedwire'
import { forEachBackend } from '../support/backends.mjs'
import { consume, drained, fail, numbered, sideKeys } from '../support/consuming.mjs'
import { scanKeys } from '../support/keys.mjs'
import { until } from '../support/wait.mjs'

const AWKWARD = ['a b', '{tag}', 'waiting', '*', '__proto__', '名前', '"\\\n\0', 'k'.repeat(512)]

forEachBackend((backend) => {
  function open(t, options) {
    const client = backend.connect(t)
    return { client, producer: client.createProducer(options) }
  }

  it('adds a key once, and gives each repeat the first id, even after a trim', async (t) => {
    const { client, producer } = open(t)
    const [first, sameTurn] = await Promise.all([1, 2].map((n) => producer.add('jobs', { n }, { key: 7 })))
    assert.equal(sameTurn, first)
    assert.deepEqual(await (await consume(client, 'jobs')).messages(1), [{ n: 1 }])
    await drained(client, 'jobs')
    await client.trimAcknowledged('jobs')
    assert.equal(await producer.add('jobs', { n: 3 }, { key: '7' }), first)
    assert.equal(await producer.add('jobs', { n: 4 }, { key: '7', delay: 1 }), first)
    assert.deepEqual([await client.xLen('jobs'), await client.timers('jobs').count()], [0, 0])
    await producer.add('other', { n: 5 }, { key: 7 })
    assert.equal(await client.xLen('other'), 1)
  })

  it('adds a key once from many clients at once, whatever it holds', async (t) => {
    const options = backend.options()
    const clients = Array.from({ length: 4 }, () => createClient(options))
    t.after(() => Promise.all(clients.map((client) => client.close())))
    const addAll = (producer) => Promise.all(AWKWARD.map((key) => producer.add('jobs', { key }, { key })))
    const [ids, ...others] = await Promise.all(clients.map((client) => addAll(client.createProducer())))
    for (const same of others) assert.deepEqual(same, ids)
    assert.deepEqual([new Set(ids).size, await clients[0].xLen('jobs')], [AWKWARD.length, AWKWARD.length])
  })

  it('forgets a key after dedupeFor, and keeps it for its new time when it is added again', async (t) => {
    const { client, producer } = open(t)
    const add = (key, dedupeFor) => producer.add('jobs', { key }, { key, dedupeFor })
    // So many expire before the last that it is not yet cleared when it comes again.
    await Promise.all(numbered(100).map(({ n }) => add(n, 50)))
    const first = await add('last', 60)
    await backend.pass(client, 100)
    const second = await add('last', '1h')
    assert.notEqual(second, first)
    await Promise.all(numbered(100, 100).map(({ n }) => add(n, '1h')))
    assert.equal(await add('last', '1h'), second)
  })

  it('clears expired keys as others are added, a few at a time', async (t) => {
    const { client, producer } = open(t)
    const addAll = (messages, options) =>
      Promise.all(messages.map((message) => producer.add('jobs', message, { key: message.n, ...options })))
    await addAll(numbered(100), { dedupeFor: 50 })
    await backend.pass(client, 100)
    const [results] = await scanKeys(client, '*:dedupe-results')
    const remembered = async () => (await client.hKeys(results)).filter((name) => Number(name) < 100).length
    await addAll(numbered(1, 100))
    assert.equal(await remembered(), 82)
    await addAll(numbered(40, 101), { delay: '1h' })
    assert.equal(await remembered(), 0)
  })

  for (const [mover, start] of [
    ['a consumer', (client) => consume(client, 'jobs', { id: '$' })],
    ['runTimers', (client) => client.runTimers('jobs')],
  ]) {
    it(`has ${mover} clear expired keys, until nothing is left of them`, async (t) => {
      const { client } = open(t)
      const adding = client.multi()
      for (const { n } of numbered(20)) adding.add('jobs', { n }, { key: n, dedupeFor: 200 })
      await adding.exec()
      const kinds = async () => (await sideKeys(client)).filter((kind) => kind.startsWith('dedupe'))
      assert.deepEqual(await kinds(), ['dedupe-expiries', 'dedupe-results'])
      await start(client)
      await until(async () => (await kinds()).length === 0)
    })
  }

  it('gives each keyed add of one turn its own fields and its own dedupeFor', async (t) => {
    const { client, producer } = open(t)
    const messages = [{ n: 0 }, { n: 1 }, { n: 2, more: 'x' }, { n: 3, more: 'y' }, { n: 4 }]
    const add = (message) => producer.add('jobs', message, { key: message.n, dedupeFor: message.n < 3 ? '1h' : 50 })
    const first = await Promise.all(messages.map(add))
    await backend.pass(client, 100)
    const again = await Promise.all(messages.map(add))
    assert.deepEqual(
      again.map((id, n) => id === first[n]),
      [true, true, true, false, false],
    )
    assert.deepEqual(await (await consume(client, 'jobs')).messages(7), [...messages, ...messages.slice(3)])
  })

  it('keeps call order among plain and keyed adds, and a refused one fails alone', async (t) => {
    const { client, producer } = open(t, { maxLen: 500 })
    const optionsOf = (n) => (n === 450 ? { key: '' } : n % 200 < 150 ? { key: n } : undefined)
    const outcomes = await Promise.allSettled(numbered(600).map(({ n }) => producer.add('jobs', { n }, optionsOf(n))))
    assert.deepEqual(
      outcomes.flatMap(({ reason }, n) => (reason ? [n, reason.code] : [])),
      [450, 'invalid_option'],
    )
    const expected = numbered(600).filter(({ n }) => n !== 450)
    assert.deepEqual(await (await consume(client, 'jobs')).messages(500), expected.slice(-500))
  })

  it('takes headers to the context and the dead letter, and never into the message', async (t) => {
    const { client, producer } = open(t)
    const headers = JSON.parse('{"trace":"00-ab","__proto__":"é \\"x\\""}')
    const messages = [{ text: 'only' }, { n: 1, bytes: Buffer.of(255) }, { n: 2 }, { n: 3 }]
    await producer.add('jobs', messages[0], { headers: { ...headers, absent: undefined } })
    await producer.addMany('jobs', [messages[1]], { headers })
    await producer.add('jobs', messages[2], { headers, key: 'k' })
    await producer.add('jobs', messages[3])
    const contexts = []
    const handler = (_data, _stream, { headers, dueAt }) => contexts.push([headers, dueAt]) && fail()
    const { seen } = await consume(client, 'jobs', { retries: 0, handler })
    await drained(client, 'jobs')
    assert.deepEqual(
      seen.map(({ message }) => message),
      messages,
    )
    assert.deepEqual(
      contexts,
      [headers, headers, headers, {}].map((expected) => [expected, undefined]),
    )
    const letters = await client.deadLetters('jobs', 'workers').list()
    assert.deepEqual(
      letters.map((letter) => [letter.message, letter.headers]),
      messages.map((message, at) => [message, at < 3 ? headers : undefined]),
    )
  })

  it("adds in a transaction with the caller's own writes, or not at all", async (t) => {
    const { client } = open(t)
    const [order, stream] = ['{shop}:order', '{shop}:jobs']
    const place = (state, options) =>
      client
        .multi()
        .hSet(order, 'state', state)
        .add(stream, { state, at: new Date(0) }, options)
        .exec()
    const [, plain] = await place('new')
    const [, keyed] = await place('paid', { key: 'pay', headers: { a: 'b' } })
    assert.deepEqual(await place('paid', { key: 'pay' }), [0, keyed])
    assert.deepEqual(await place('later', { key: 'remind', delay: '1h' }), [0, 'remind'])
    await assert.rejects(place('lost', { dealy: 1 }), { code: 'invalid_option' })
    await assert.rejects(client.multi().hSet(order, 'state', 'lost').add(stream, {}).exec(), {
      code: 'invalid_message',
    })
    await assert.rejects(client.multi().add(stream, { n: 1 }, { key: 'no' }).call('HSET', order).exec())

    assert.equal(await client.hGet(order, 'state'), 'later')
    assert.deepEqual(
      (await client.xRange(stream, '-', '+')).map(({ id }) => id),
      [plain, keyed],
    )
    assert.deepEqual(
      await (await consume(client, stream)).messages(2),
      ['new', 'paid'].map((state) => ({ state, at: new Date(0) })),
    )
  })

  it('can be the callback of map, which passes an index and the array', async (t) => {
    const { client, producer } = open(t)
    await Promise.all(numbered(2).map(producer.add.bind(producer, 'jobs')))
    await Promise.all([numbered(1), numbered(1)].map(producer.addMany.bind(producer, 'jobs')))
    assert.equal(await client.xLen('jobs'), 4)
  })

  it('refuses an argument that it would not use', async (t) => {
    const { client, producer } = open(t)
    const [message, timers, schedules] = [{ n: 1 }, client.timers('jobs'), client.schedules('jobs')]
    for (const rest of [['5m'], [5000], [true], [new Date()], [[]], [new Map()], [{}, { delay: 1 }]]) {
      const refusal = { code: 'invalid_option', message: rest.length > 1 ? /too many/ : /such as { delay: '5m' }/ }
      await assert.rejects(producer.add('jobs', message, ...rest), refusal)
      await assert.rejects(producer.addMany('jobs', [message], ...rest), refusal)
      await assert.rejects(
        client
          .multi()
          .add('jobs', message, ...rest)
          .exec(),
        refusal,
      )
    }
    const tooMany = { code: 'invalid_option', message: /too many arguments/ }
    await assert.rejects(producer.cancel('jobs', 'a', 'b'), tooMany)
    await assert.rejects(timers.count({ due: true }), tooMany)
    await assert.rejects(timers.list({}, 10), tooMany)
    await assert.rejects(schedules.set('s', { every: '1m', message }, { missed: 'all' }), tooMany)
    await assert.rejects(schedules.list({ limit: 1 }), tooMany)
    await assert.rejects(schedules.remove('a', 'b'), tooMany)
    for (const method of ['runTimers', 'timers', 'schedules']) assert.throws(() => client[method]('a', 'b'), tooMany)
    assert.throws(() => client.createProducer({}, { maxLen: 1 }), tooMany)
    assert.throws(() => client.createProducer(new Map([['maxLen', 1]])), { code: 'invalid_option' })
    assert.equal(await client.exists('jobs'), 0)
  })

  it('keeps 64-bit keys apart as BigInts, and refuses them as numbers', async (t) => {
    const { client, producer } = open(t)
    for (const key of [2n ** 53n, 2n ** 53n + 1n, `${2n ** 53n}`]) await producer.add('jobs', { n: 1 }, { key })
    assert.equal(await client.xLen('jobs'), 2)
    const rounded = { code: 'invalid_option', message: /past 2\^53/ }
    await assert.rejects(producer.add('jobs', { n: 1 }, { key: 2 ** 53 }), rounded)
    await assert.rejects(producer.cancel('jobs', -(2 ** 53)), rounded)
    await assert.rejects(client.timers('jobs').list({ after: 2 ** 53 }), rounded)
    await assert.rejects(client.schedules('jobs').remove(2 ** 53), rounded)
  })

  it('refuses wrong options with their cause, and stores nothing', async (t) => {
    const { client, producer } = open(t)
    for (const [options, message, code = 'invalid_option'] of [
      [{ dealy: 5 }, /Did you mean delay/],
      [{ jobId: 'a' }, /Use key/],
      [{ deduplication: { id: 'a' } }, /dedupeFor/],
      [{ repeat: { every: 5 } }, /schedules/],
      [{ key: '' }, /key must be/],
      [{ key: Number.NaN }, /key cannot be NaN/],
      [{ key: {} }, /key must be/],
      [{ key: 'é'.repeat(257) }, /512/, 'too_large'],
      [{ dedupeFor: '1h' }, /needs a key/],
      [{ key: 'k', dedupeFor: 0 }, /dedupeFor/],
      [{ delay: 1, at: 1 }, /not both/],
      [{ at: new Date('soon') }, /Give a valid Date/],
      [{ at: 1_900_000_000 }, /Unix seconds/],
      [{ at: new Date(1_900_000_000) }, /Unix seconds/],
      [{ at: 1_900_000_000_000_000 }, /microseconds/],
      [{ at: '2030-01-31T12:00' }, /no time zone/],
      [{ at: '2030-01-31' }, /no time zone/],
      [{ at: '5m' }, /not a time/],
      [{ delay: 1_900_000_000_000 }, /like a date/],
      [{ delay: 1_900_000_000 - 1_900_000_000_000 }, /like a date/],
      [{ delay: new Date() }, /like a date/],
      [{ delay: '2030-01-31T12:00:00Z' }, /like a date/],
      [{ key: 'k', dedupeFor: 1_900_000_000_000 }, /like a date/],
      [{ replace: true, delay: 1 }, /needs a key/],
      [{ replace: true, key: 'k' }, /needs delay or at/],
      [{ key: 'k', delay: 1, maxWait: 5 }, /needs replace/],
      [{ headers: { n: 1 } }, /header "n" must be a string/],
      [{ headers: new Map([['a', 'b']]) }, /plain object/],
      [{ headers: { long: 'x'.repeat(8192) } }, /8 KiB/, 'too_large'],
    ]) {
      await assert.rejects(producer.add('jobs', { n: 1 }, options), { code, message })
    }
    await assert.rejects(producer.addMany('jobs', numbered(2), { key: 'k' }), { message: /addMany takes none/ })
    const wide = Object.fromEntries(numbered(3001).map(({ n }) => [`f${n}`, 'x']))
    await assert.rejects(producer.addMany('jobs', [{ n: 1 }, wide], { delay: 1 }), { code: 'too_large' })
    assert.deepEqual([await client.exists('jobs'), await client.timers('jobs').count()], [0, 0])

    await client.set('text', 'no stream')
    for (const options of [{ key: 'k' }, { delay: 1 }]) {
      await assert.rejects(producer.add('text', { n: 1 }, options), { message: /^WRONGTYPE/ })
    }
  })
})
