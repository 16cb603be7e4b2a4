import assert from 'node:assert/strict'
import { it } from 'node:test'
import { forEachBackend } from '../support/backends.mjs'
import { consume } from '../support/consuming.mjs'

const SOURCE = { stream: 'shop', topic: 'orders', partition: 0 }
const NOT_UTF8 = Buffer.from([0xff, 0x00, 0xfe])

const at = (...offsets) => offsets.map((offset) => ({ offset, payload: `{"n":"${offset}"}` }))
const counts = (written, duplicates = 0, invalid = 0) => ({ written, duplicates, invalid })

forEachBackend((backend) => {
  function open(t, options) {
    const client = backend.connect(t)
    const sink = client.createSink(options)
    const key = sink.keyFor(SOURCE)
    const stored = () => client.xrange(key, '-', '+')
    return {
      client,
      sink,
      key,
      stored,
      write: (messages) => sink.write(SOURCE, messages),
      ids: async () => (await stored()).map(([id]) => id),
    }
  }

  it('stores the documented fields under the documented key and id', async (t) => {
    const { key, write, stored } = open(t)
    const message = { offset: 0, payload: '{ "a": 1.0 }', timestamp: new Date(1700), headers: { by: 'sample' } }
    assert.deepEqual(await write([message]), counts(1))
    assert.equal(key, 'sink:v1:shop:orders:0')
    const metadata = { ...SOURCE, partition: '0', offset: '0', timestamp: '1700' }
    const fields = { payload: '{ "a": 1.0 }', ...metadata, 'header:by': 'sample', __feedwire: '{"payload":"json"}' }
    assert.deepEqual(await stored(), [['0-1', Object.entries(fields).flat()]])
  })

  it('stores the payload alone without metadata', async (t) => {
    const { write, stored } = open(t, { payloadFormat: ' Text ', includeMetadata: 'false' })
    await write([{ offset: 7, payload: 'plain', timestamp: 1 }])
    assert.deepEqual(await stored(), [['7-1', ['payload', 'plain']]])
  })

  for (const [payloadFormat, payload, expected] of [
    ['json', Buffer.from('{"é":[1]}'), { é: [1] }],
    ['text', Buffer.from('é😀'), 'é😀'],
    ['raw', NOT_UTF8, NOT_UTF8],
    ['raw', 'text', Buffer.from('text')],
    ['raw', '', Buffer.alloc(0)],
  ]) {
    it(`gives a consumer a ${payloadFormat} payload of ${payload.length}, and its headers`, async (t) => {
      const { client, key, write } = open(t, { payloadFormat, includeMetadata: false })
      const headers = { text: 'é', bytes: Buffer.from('ab'), payload: NOT_UTF8, twice: ['a', 'b'], none: undefined }
      await write([{ offset: 1, payload, headers }])
      const { messages } = await consume(client, key)
      const stored = { 'header:text': 'é', 'header:bytes': Buffer.from('ab'), 'header:payload': NOT_UTF8 }
      assert.deepEqual(await messages(1), [{ payload: expected, ...stored, 'header:twice': 'b' }])
    })
  }

  it('gives each source a key of its own', (t) => {
    const { sink } = open(t, { prefix: 'cdc/' })
    const names = ['a', 'a:b', 'a%3Ab', 'b', 'b:a', 'a:', ':a', '{a}', 'A', ' a', 'a:0']
    const keys = names.flatMap((stream) =>
      names.flatMap((topic) => [0, 1].map((partition) => sink.keyFor({ stream, topic, partition }))),
    )
    assert.equal(new Set(keys).size, keys.length)
    assert.equal(sink.keyFor({ stream: '{a}', topic: 'b:c', partition: ' 3' }), 'cdc/v1:%7Ba%7D:b%3Ac:3')
    for (const change of [
      { stream: '\ud83d' },
      { topic: '' },
      { partition: -1 },
      { partition: undefined },
      { id: 1 },
    ]) {
      assert.throws(() => sink.keyFor({ ...SOURCE, ...change }), { code: 'invalid_option' })
    }
  })

  it('counts what is sent again as duplicates', async (t) => {
    const { sink, write, ids } = open(t)
    assert.deepEqual(await write(at(0, 1, 5)), counts(3))
    assert.deepEqual(await write(at(0, 1, 5)), counts(0, 3))
    assert.deepEqual(await write(at(5, 6, 6, 9)), counts(2, 2))
    assert.deepEqual(await write([]), counts(0))
    assert.deepEqual(await ids(), ['0-1', '1-1', '5-1', '6-1', '9-1'])
    assert.deepEqual(sink.stats(), { ...counts(5, 5), retries: 0 })
  })

  it('keeps every digit of a 64-bit offset', async (t) => {
    const { write, ids } = open(t)
    const offsets = [2 ** 53 - 1, 2n ** 53n, '9007199254740993', 2n ** 64n - 3n, 2n ** 64n - 1n]
    assert.deepEqual(await write(at(...offsets)), counts(5))
    assert.deepEqual(await write(at(...offsets)), counts(0, 5))
    await assert.rejects(write(at(2n ** 64n - 2n)), { code: 'sink_out_of_order', message: /18446744073709551614/ })
    assert.deepEqual(
      await ids(),
      offsets.map((offset) => `${offset}-1`),
    )
  })

  it('stops at an offset below the top that is not stored', async (t) => {
    const { sink, write, ids } = open(t)
    await write(at(1, 3))
    await assert.rejects(write(at(1, 4, 2, 5)), { code: 'sink_out_of_order', retryable: false, message: /Offset 2 / })
    await assert.rejects(write(at(0)), { code: 'sink_out_of_order' })
    assert.deepEqual(await ids(), ['1-1', '3-1', '4-1'])
    assert.deepEqual(sink.stats(), { ...counts(3, 1), retries: 0 })
  })

  it('counts an offset below the first entry of a trimmed stream as a duplicate', async (t) => {
    const { client, key, write } = open(t)
    await write(at(1, 2, 4, 6))
    await client.xtrim(key, 'MAXLEN', 2)
    assert.deepEqual(await write(at(1, 2, 4)), counts(0, 3))
    await assert.rejects(write(at(5)), { code: 'sink_out_of_order' })
    await client.xtrim(key, 'MAXLEN', 0)
    assert.deepEqual(await write(at(4, 6, 7)), counts(1, 2))
  })

  it('does not take a deleted entry for a trim', async (t) => {
    const { client, key, write } = open(t)
    await write(at(5, 6, 7))
    await client.xdel(key, '6-1')
    await assert.rejects(write(at(6)), { code: 'sink_out_of_order' })
    await assert.rejects(write(at(4)), { code: 'sink_out_of_order' })
  })

  it('stores plain text, tombstones, keys, numeric headers and a byte order mark by default', async (t) => {
    const { client, key, write } = open(t, { includeMetadata: false })
    const headers = { n: 7, big: 2n ** 63n + 1n, on: true, at: new Date(0) }
    const stored = { 'header:n': '7', 'header:big': '9223372036854775809', 'header:on': 'true' }
    const cases = [
      ...['plain', '', '[INFO] up', '{name} joined'].map((payload) => [{ payload }, { payload }]),
      [
        { payload: null, key: 'user:1' },
        { payload: null, tombstone: true, key: 'user:1' },
      ],
      [{ payload: 'null', key: null }, { payload: null }],
      [
        { payload: '\uFEFF{"a":1}', key: 12 },
        { payload: { a: 1 }, key: '12' },
      ],
      [
        { payload: Buffer.from('\uFEFFhello'), key: NOT_UTF8 },
        { payload: 'hello', key: NOT_UTF8 },
      ],
      [
        { payload: { a: [1] }, headers },
        { payload: { a: [1] }, ...stored, 'header:at': '1970-01-01T00:00:00.000Z' },
      ],
    ]
    assert.deepEqual(await write(cases.map(([given], offset) => ({ offset, ...given }))), counts(cases.length))
    const { messages } = await consume(client, key)
    assert.deepEqual(
      await messages(cases.length),
      cases.map(([, expected]) => expected),
    )
  })

  it('gives a number that a double cannot hold as its digits', async (t) => {
    const { client, key, write, stored } = open(t, { includeMetadata: false })
    const rest = '"safe":9007199254740991,"e":1.5e300,"pi":3.1415926535897931,"s":"\\" 9007199254740993"'
    const payloads = [
      `{"ids":[9007199254740993,-9223372036854775807],${rest}}`,
      '[1234567890123456800]',
      '0.1234567890123456789',
    ]
    await write(payloads.map((payload, offset) => ({ offset, payload })))
    assert.deepEqual(
      (await stored()).map(([, fields]) => fields[1]),
      payloads,
    )
    const types = ['__feedwire', '{"payload":"json"}']
    const metadata = ['stream', 'shop', 'topic', 'orders', 'partition', '0', 'offset', '8']
    await client.xadd(key, '7-1', 'payload', '[9007199254740993]', ...types)
    await client.xadd(key, '8-1', 'payload', '[1234567890123456800]', ...metadata, ...types)
    await client.createProducer().add(key, { payload: [1e20, 2 ** 60] })

    const { messages } = await consume(client, key)
    assert.deepEqual(
      (await messages(6)).map(({ payload }) => payload),
      [
        { ids: ['9007199254740993', '-9223372036854775807'], ...JSON.parse(`{${rest}}`) },
        ['1234567890123456800'],
        '0.1234567890123456789',
        ['9007199254740993'],
        ['1234567890123456800'],
        [1e20, 2 ** 60],
      ],
    )
  })

  it('keeps two 64-bit ids apart as keys to order by', async (t) => {
    const { client, key, write } = open(t)
    const ids = ['9007199254740992', '9007199254740992', '9007199254740993']
    await write(ids.map((id, offset) => ({ offset, payload: `{"note":"\\\\\\" ${id}\\\\","id":${id}}` })))
    const ran = []
    const consumer = client.createConsumer({ group: 'g', orderBy: { key: 'payload.id' }, retryTime: '1h' })
    await consumer.listen({
      name: key,
      executable({ id }) {
        ran.push(id)
        if (id === '0-1') throw new Error('holds its key')
      },
    })
    await consumer.drain()
    assert.deepEqual(ran.sort(), ['0-1', '2-1'])
  })

  it('names each invalid message, and keeps its bytes in a stream of their own', async (t) => {
    const { client, sink, write, ids } = open(t, { includeMetadata: false })
    const bad = [Buffer.from('\uFEFF{"cut":'), Buffer.from('[{]'), NOT_UTF8]
    const batch = [...at(1), ...bad.map((payload, place) => ({ offset: 2 + place, payload, key: 'k' })), ...at(20)]
    const { invalidMessages, ...tally } = await write(batch)
    assert.deepEqual(tally, counts(2, 0, 3))
    assert.deepEqual(
      invalidMessages.map(({ offset, reason }) => [offset, /not (valid JSON|UTF-8)/.exec(reason)?.[1]]),
      [
        ['2', 'valid JSON'],
        ['3', 'valid JSON'],
        ['4', 'UTF-8'],
      ],
    )
    assert.deepEqual(await write(batch), { ...counts(0, 2, 3), invalidMessages })
    assert.deepEqual(await ids(), ['1-1', '20-1'])
    assert.equal(await client.xlen(sink.invalidKeyFor(SOURCE)), 3)
    const { messages } = await consume(client, sink.invalidKeyFor(SOURCE))
    const expected = bad.map((payload, place) => ({
      payload,
      ...SOURCE,
      partition: '0',
      ...invalidMessages[place],
      key: 'k',
    }))
    assert.deepEqual(await messages(3), expected)
  })

  it('holds a payload to the format that is asked for', async (t) => {
    const batch = ['plain', '', '1', NOT_UTF8, null].map((payload, offset) => ({ offset, payload }))
    for (const [payloadFormat, expected] of Object.entries({ json: ['0', '1', '3'], text: ['3'], raw: undefined })) {
      const { invalidMessages } = await open(t, { payloadFormat }).write(batch)
      assert.deepEqual(
        invalidMessages?.map(({ offset }) => offset),
        expected,
      )
    }
  })

  it('keeps an invalid message that comes after a later one', async (t) => {
    const { client, sink, write } = open(t)
    for (const offset of [9, 3]) await write([{ offset, payload: '{' }])
    const kept = await client.xRange(sink.invalidKeyFor(SOURCE), '-', '+')
    assert.deepEqual(
      kept.map(({ id, message }) => `${id} ${message.offset}`),
      ['9-1 9', '9-2 3'],
    )
  })

  it('does not move past an invalid message that it cannot keep', async (t) => {
    const { client, sink, write, ids } = open(t)
    await client.set(sink.invalidKeyFor(SOURCE), 'text')
    await assert.rejects(write([{ offset: 1, payload: '{' }, ...at(2)]), { code: 'server_error' })
    assert.deepEqual(await ids(), [])
  })

  it('judges deeply nested JSON without a crash', async (t) => {
    const payloads = ['['.repeat(200_000), '['.repeat(200_000) + ']'.repeat(200_000)]
    const { written, invalid } = await open(t).write(payloads.map((payload, offset) => ({ offset, payload })))
    assert.deepEqual([written, invalid], [1, 1])
  })

  it('writes nothing of a batch with a bad offset, field or size', async (t) => {
    const { write, ids } = open(t)
    for (const offset of [-1, 1.5, 2 ** 53, 2n ** 64n, Number.NaN, '', '1e3', undefined]) {
      await assert.rejects(write(at(1, offset)), { code: 'invalid_message', message: /offset of messages\[1\]/ })
    }
    const second = (change) => write([...at(1), { ...at(2)[0], ...change }])
    await assert.rejects(write([...at(1), null]), { code: 'invalid_message' })
    await assert.rejects(write('text'), { code: 'invalid_message' })
    await assert.rejects(second({ timestamp: 'today' }), { code: 'invalid_message', message: /timestamp/ })
    for (const [change, message] of [
      [{ value: 'x' }, /the field "value"/],
      [{ payload: undefined }, /no payload/],
      [{ payload: { tags: new Set([1]) } }, /Set/],
      [{ key: 2 ** 53 }, /key of messages\[1\] is past/],
      [{ headers: { id: 2 ** 60 } }, /header of messages\[1\] is past/],
      [{ headers: new Map([['a', 'b']]) }, /plain object/],
    ]) {
      await assert.rejects(second(change), { code: 'invalid_message', message })
    }
    await assert.rejects(second({ payload: Buffer.alloc(2 ** 25 + 1) }), { code: 'too_large' })
    await assert.rejects(second({ headers: { many: Array(1001).fill('x') } }), { code: 'too_large' })
    assert.deepEqual(await ids(), [])
    assert.deepEqual(await second({ headers: { many: Array(1000).fill('x') } }), counts(2))
  })

  it('keeps the order of long batches that are not awaited', async (t) => {
    const { client, key, write } = open(t)
    const batch = (from) => at(...Array.from({ length: 1200 }, (_, place) => from + place))
    const results = await Promise.all([0, 1200, 1800].map((from) => write(batch(from))))
    assert.deepEqual(results, [counts(1200), counts(1200), counts(600, 600)])
    assert.equal(await client.xlen(key), 3000)
  })

  it('lets the server choose ids when they are not deterministic', async (t) => {
    const { write, ids } = open(t, { deterministicIds: false })
    assert.deepEqual(await write(at(2, 1, 1)), counts(3))
    assert.equal((await ids()).filter((id) => /^\d{13}-\d$/.test(id)).length, 3)
  })

  it('does not retry a refusal', async (t) => {
    const { client, sink, key, write } = open(t)
    await client.set(key, 'text')
    await assert.rejects(write(at(1)), { code: 'server_error', message: /^WRONGTYPE/ })
    assert.deepEqual(sink.stats(), { ...counts(0), retries: 0 })
  })

  it('refuses bad options by name', (t) => {
    const client = backend.connect(t)
    for (const [options, message] of [
      [{ payloadFormat: 'xml' }, /'json', 'text', 'raw'/],
      [{ maxAttempts: 0 }, /maxAttempts/],
      [{ responseTimeout: '1M' }, /responseTimeout/],
      [{ deterministicId: true }, /Did you mean deterministicIds/],
    ]) {
      assert.throws(() => client.createSink(options), { code: 'invalid_option', message })
    }
  })
})
