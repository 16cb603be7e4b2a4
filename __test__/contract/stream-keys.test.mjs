import assert from 'node:assert/strict'
import { it } from 'node:test'
import { createClient } from 'feedwire'
import { forEachBackend } from '../support/backends.mjs'
import { consume, drained, fail, numbered } from '../support/consuming.mjs'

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

  it('forgets a key after dedupeFor, and leaves nothing of it', async (t) => {
    const { client, producer } = open(t)
    const first = await producer.add('jobs', { n: 1 }, { key: 'k', dedupeFor: 50 })
    await backend.pass(client, 100)
    assert.notEqual(await producer.add('jobs', { n: 2 }, { key: 'k', dedupeFor: 50 }), first)
    await backend.pass(client, 100)
    if (backend.name !== 'acl') assert.deepEqual(await client.keys('*'), ['jobs'])
  })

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

  it('ignores a last argument that is no object', async (t) => {
    const { client, producer } = open(t)
    await Promise.all(numbered(2).map(producer.add.bind(producer, 'jobs')))
    await Promise.all([numbered(1), numbered(1)].map(producer.addMany.bind(producer, 'jobs')))
    assert.equal(await client.xLen('jobs'), 4)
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
