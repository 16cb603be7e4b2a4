import assert from 'node:assert/strict'
import { it } from 'node:test'
import { FeedwireError } from 'feedwire'
import { forEachBackend } from '../support/backends.mjs'
import { consume, numbered } from '../support/consuming.mjs'
import { createRandom } from '../support/random.mjs'

const nested = (levels) => Array.from({ length: levels }).reduce((inner) => [inner], 'core')

forEachBackend((backend) => {
  async function roundTrip(t, messages) {
    const client = backend.connect(t)
    const producer = client.createProducer()
    await Promise.all(messages.map((message) => producer.add('events', message)))
    return (await consume(client, 'events')).messages(messages.length)
  }

  it('gives every type of value back as it went in', async (t) => {
    const messages = [
      { text: 'plain', digits: '42', empty: '', '': 'no name' },
      { int: 42, double: 0.1 + 0.2, tiny: 5e-324, zero: -0, yes: true, no: false, nothing: null },
      { list: [1, 'two', [], {}], object: { deep: { er: [null] } }, deepest: nested(128) },
      { at: new Date('2026-02-03T04:05:06.007Z'), bytes: Buffer.from([0, 255, 128]), ascii: Buffer.from('abc') },
      { 名前: 'n°1 ✉️ 😀', long: 'é😀'.repeat(5000), after: 'still aligned' },
    ]
    assert.deepEqual(await roundTrip(t, messages), messages)
  })

  it('leaves out undefined, at any depth', async (t) => {
    const message = { a: 'kept', b: undefined, c: { at: new Date(0), gone: undefined } }
    assert.deepEqual(await roundTrip(t, [message]), [{ a: 'kept', c: { at: new Date(0) } }])
  })

  it('stores half of an emoji as U+FFFD, and never joins halves across fields', async (t) => {
    const [high, low] = '😀'.split('')
    const [message] = await roundTrip(t, [{ a: `x${high}`, [low]: low, in: [high, '\\ud83d'] }])
    assert.deepEqual(message, { a: 'x\uFFFD', '\uFFFD': '\uFFFD', in: ['\uFFFD', '\\ud83d'] })
  })

  it('keeps a field called __proto__ as data', async (t) => {
    const [message] = await roundTrip(t, [JSON.parse('{"__proto__":{"admin":true}}')])
    assert.equal(message.admin, undefined)
    assert.deepEqual(Object.entries(message), [['__proto__', { admin: true }]])
  })

  it('takes the message as it was at the call', async (t) => {
    const client = backend.connect(t)
    const message = { bytes: Buffer.from('before'), text: 'before' }
    const added = client.createProducer().add('events', message)
    message.bytes.write('after!')
    message.text = 'after'
    await added
    const { messages } = await consume(client, 'events')
    assert.deepEqual(await messages(1), [{ bytes: Buffer.from('before'), text: 'before' }])
  })

  it('round-trips random messages of changing shapes', async (t) => {
    const random = createRandom(20_261)
    const text = () =>
      Array.from({ length: random.int(0, 90) }, () => random.pick(['a', 'é', '語', '😀', '\0', '"'])).join('')
    const values = [
      text,
      text,
      () => random.int(-9, 9) / 7,
      () => Buffer.from(text()),
      () => [text(), null],
      () => true,
    ]
    const field = () => [random.pick(['a', 'b', 'ü']), random.pick(values)()]
    const messages = Array.from({ length: 600 }, () =>
      Object.fromEntries(Array.from({ length: random.int(1, 3) }, field)),
    )
    assert.deepEqual(await roundTrip(t, messages), messages)
  })

  it('refuses a bad message by name, and stores its neighbours', async (t) => {
    const client = backend.connect(t)
    const producer = client.createProducer()
    const cycle = {}
    cycle.self = cycle
    const refusals = [
      [{ ok: 1, price: NaN }, 'invalid_message', /"price".*NaN/],
      [{ deep: [{ x: Infinity }] }, 'invalid_message', /"deep".*Infinity/],
      [{ big: 1n }, 'invalid_message', /"big".*BigInt/],
      [{ loop: cycle }, 'invalid_message', /"loop".*itself/],
      [{ call: () => 1 }, 'invalid_message', /"call".*function/],
      [{ seen: new Map([['a', 1]]) }, 'invalid_message', /"seen".*Map/],
      [{ raw: new ArrayBuffer(2) }, 'invalid_message', /"raw".*ArrayBuffer/],
      [{ user: Promise.resolve('unawaited') }, 'invalid_message', /"user".*Promise/],
      [{ at: new Date(NaN) }, 'invalid_message', /"at".*Date/],
      [{ __feedwire: 'x' }, 'invalid_message', /reserved/],
      [{ only: undefined }, 'invalid_message', /at least one field/],
      ['text', 'invalid_message', /object/],
      [null, 'invalid_message', /object/],
      [[1], 'invalid_message', /object/],
      [{ tower: nested(129) }, 'too_large', /"tower".*128/],
      [{ blob: Buffer.alloc(32 * 1024 * 1024) }, 'too_large', /"blob".*32 MiB/],
    ]
    const calls = refusals.flatMap(([message, code, pattern], n) => [
      assert.rejects(producer.add('events', message), {
        name: 'FeedwireError',
        code,
        message: pattern,
        retryable: false,
      }),
      producer.add('events', { n }),
    ])
    await Promise.all(calls)
    await assert.rejects(producer.add('', { a: 1 }), { code: 'invalid_option' })
    await assert.rejects(producer.add(undefined, { a: 1 }), FeedwireError)
    const { messages } = await consume(client, 'events')
    assert.deepEqual(await messages(refusals.length), numbered(refusals.length))
  })

  it('stores calls in their order, across producers and batches', async (t) => {
    const client = backend.connect(t)
    const [first, second] = [client.createProducer(), client.createProducer()]
    const calls = numbered(1000).map((message) =>
      message.n % 97 === 0
        ? first.addMany('events', [message])
        : (message.n % 2 ? first : second).add('events', message),
    )
    const ids = (await Promise.all(calls)).flat()
    const { messages, seen } = await consume(client, 'events')
    assert.deepEqual(await messages(1000), numbered(1000))
    assert.deepEqual(
      seen.map(({ id }) => id),
      ids,
    )
  })

  it('adds none of many if one is invalid', async (t) => {
    const client = backend.connect(t)
    const producer = client.createProducer()
    await assert.rejects(producer.addMany('events', [{ a: 1 }, { b: NaN }]), {
      code: 'invalid_message',
      message: /index 1/,
    })
    assert.deepEqual(await producer.addMany('events', []), [])
    assert.equal(await client.streamExists('events'), false)
  })

  it('trims to maxLen', async (t) => {
    const client = backend.connect(t)
    await client.createProducer({ maxLen: 3 }).addMany('events', numbered(10))
    assert.deepEqual(await (await consume(client, 'events')).messages(3), numbered(3, 7))
    assert.throws(() => client.createProducer({ maxlen: 3 }), {
      code: 'invalid_option',
      message: /Did you mean maxLen/,
    })
    assert.throws(() => client.createProducer({ maxLen: NaN }), { code: 'invalid_option' })
  })
})
