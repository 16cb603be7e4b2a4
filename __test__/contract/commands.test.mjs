import assert from 'node:assert/strict'
import { it } from 'node:test'
import { createClient, FeedwireError, MultiErrorReply, Redis } from 'feedwire'
import { forEachBackend } from '../support/backends.mjs'
import { deferred } from '../support/wait.mjs'

forEachBackend((backend) => {
  it('takes both forms of a name that both peers use', async (t) => {
    const client = backend.connect(t)
    assert.equal(await client.set('a', 1, 'PX', 50), 'OK')
    assert.equal(await client.set('b', 'x', { PX: 50 }), 'OK')
    assert.equal(await client.set('c', 'kept', undefined), 'OK')
    await backend.pass(client, 120)
    assert.deepEqual(await Promise.all(['a', 'b', 'c'].map((key) => client.get(key))), [null, null, 'kept'])
  })

  it('keeps bytes, long text and odd field names', async (t) => {
    const client = backend.connect(t)
    const bytes = Buffer.from([0, 255, 128])
    const long = `\ufeff${'é😀'.repeat(300_000)}`
    await Promise.all([client.set(bytes, bytes), client.set('long', long), client.hset('h', '__proto__', 'x')])
    const [stored, text, hash] = await Promise.all([client.getBuffer(bytes), client.get('long'), client.hGetAll('h')])
    assert.deepEqual(stored, bytes)
    assert.ok(text === long)
    assert.deepEqual(Object.entries(hash), [['__proto__', 'x']])
  })

  it('takes more members than a function can take arguments', async (t) => {
    const members = Array.from({ length: 150_000 }, (_, index) => `${index}`)
    assert.equal(await backend.connect(t, { commandTimeout: '1m' }).rPush('list', members), members.length)
  })

  it('keeps call order among commands, batches and producers', async (t) => {
    const client = backend.connect(t)
    const producer = client.createProducer()
    const ways = [
      (n) => client.xAdd('s', '*', { n }),
      (n) => producer.add('s', { n }),
      (n) => client.xadd('s', '*', 'n', n),
      (n) => client.multi().xAdd('s', '*', { n }).exec(),
      (n) => client.xAdd('s', '*', { n }),
      (n) => producer.add('s', { n, fillsABatch: 'x'.repeat(300_000) }),
    ]
    const numbers = Array.from({ length: 330 }, (_, index) => `${index}`)
    const writes = numbers.map((n, index) => ways[index < 18 ? index % ways.length : 0](n))
    const [entries] = await Promise.all([client.xRange('s', '-', '+'), ...writes])
    assert.deepEqual(
      entries.map(({ message }) => message.n),
      numbers,
    )
  })

  it('shares streams and groups with consumers', async (t) => {
    const client = backend.connect(t, { groupName: 'g', clientName: 'worker' })
    const [started, finish] = [deferred(), deferred()]
    await client.createConsumer().listen({ name: 's', executable: (data) => started.resolve(data) ?? finish.promise })
    const id = await client.xadd('s', '*', 'name', 'Sample')
    assert.deepEqual(await started.promise, { id, message: { name: 'Sample' } })
    assert.deepEqual((await client.xPending('s', 'g')).consumers, [{ name: 'worker', deliveriesCounter: 1 }])
    finish.resolve()
  })

  it('trims only whole nodes with ~', async (t) => {
    const client = backend.connect(t)
    await Promise.all(Array.from({ length: 250 }, (_, n) => client.xAdd('s', `1-${n + 1}`, { n })))
    assert.equal(await client.xTrim('s', 'MAXLEN', 10, { strategyModifier: '~', LIMIT: 150 }), 100)
    assert.equal(await client.xtrim('s', 'MINID', '~', '1-240'), 100)
    assert.equal(await client.xLen('s'), 50)
  })

  it("reports a group's progress", async (t) => {
    const client = backend.connect(t)
    await Promise.all([1, 2, 3].map((n) => client.xAdd('s', `${n}-0`, { n })))
    await client.xGroupCreate('s', 'g', '0')
    await client.xReadGroup('g', 'c', { key: 's', id: '>' }, { COUNT: 2 })
    const group = { name: 'g', consumers: 1, pending: 2, 'last-delivered-id': '2-0', 'entries-read': 2, lag: 1 }
    assert.deepEqual(await client.xInfoGroups('s'), [group])
  })

  it('leaves the pending list alone in a NOACK read', async (t) => {
    const client = backend.connect(t)
    await Promise.all([client.xAdd('s', '1-0', { a: '' }), client.xAdd('s', '2-0', { a: '' })])
    await client.xGroupCreate('s', 'g', '0')
    await client.xClaim('s', 'g', 'c', 0, '1-0', { FORCE: true })
    const [{ messages }] = await client.xReadGroup('g', 'c', { key: 's', id: '>' }, { NOACK: true })
    assert.deepEqual(messages.at(-1), { id: '2-0', message: { a: '' } })
    assert.deepEqual(
      (await client.xPendingRange('s', 'g', '-', '+', 9)).map(({ id }) => id),
      ['1-0'],
    )
  })

  it('gives ranges of members by their text', async (t) => {
    const client = backend.connect(t)
    await client.zadd('z', 0, 'a', 0, 'b', 0, 'c')
    assert.deepEqual(await client.zRange('z', '(a', '+', { BY: 'LEX' }), ['b', 'c'])
    assert.deepEqual(await client.zRange('z', '[b', '-', { BY: 'LEX', REV: true }), ['b', 'a'])
    assert.deepEqual(await client.zRange('z', '+', '-', { BY: 'LEX' }), [])
  })

  it('puts keyPrefix once before each key, except in sendCommand', async (t) => {
    const options = backend.options()
    const keyPrefix = `${options.keyPrefix ?? ''}app:`
    const client = backend.connect(t, { ...options, keyPrefix })
    await client.call('SET', 'a', '1')
    await client.multi().set('b', '2').exec()
    assert.equal(await client.sendCommand(['GET', `${keyPrefix}a`]), '1')
    assert.equal(await client.sendCommand(['GET', `${keyPrefix}b`]), '2')
    await assert.rejects(client.call('JSON.GET', 'a'), { code: 'unsupported', message: /sendCommand/ })
  })

  it('refuses a bad argument, and still runs its neighbours', async (t) => {
    const client = backend.connect(t)
    const outcomes = await Promise.allSettled([
      client.set('a', '1'),
      client.set('a', undefined),
      client.get('a', () => {}),
      client.xAdd('s', '*', { nested: {} }),
      client.xAdd('s', '*'),
      client.xRead(),
      client.sendCommand('GET a'),
      client.sendCommand([]),
      client.set('a', new Uint8Array(512 * 1024 * 1024 + 1)),
      client.sendCommand(['subscribe', 'news']),
      client.call('SELECT', 1),
      client.sendCommand(['client', 'REPLY', 'off']),
      client.hGet('a', 'field'),
      client.get('a'),
    ])
    const expected = ['OK', ...Array(7).fill('invalid_option'), 'too_large', ...Array(3).fill('unsupported')]
    assert.deepEqual(
      outcomes.map(({ value, reason }) => value ?? reason.code),
      [...expected, 'server_error', '1'],
    )
    assert.match(outcomes[1].reason.message, /Argument 2 of SET is undefined/)
    assert.match(outcomes.at(-2).reason.message, /^WRONGTYPE .* Use another key name/)
  })

  it("gives exec node-redis's replies, and every outcome when one fails", async (t) => {
    const client = backend.connect(t)
    assert.deepEqual(await client.multi().hSet('h', { a: 1 }).hGetAll('h').exec(), [1, { a: '1' }])
    assert.deepEqual(await client.multi().exec(), [])
    for (const batch of [client.multi(), client.pipeline()]) {
      const error = await batch
        .get('h')
        .hget('h', 'a')
        .exec()
        .catch((error) => error)
      assert.ok(error instanceof MultiErrorReply && error instanceof FeedwireError)
      assert.deepEqual([error.code, error.errorIndexes, error.replies[1]], ['server_error', [0], '1'])
    }
  })

  it('runs nothing of a transaction that holds a malformed command', async (t) => {
    const client = backend.connect(t)
    await assert.rejects(client.multi().set('a', '1').call('GET', 'a', 'b').exec(), /wrong number of arguments/)
    await assert.rejects(client.multi().set('a', '1').set('a', null).exec(), { code: 'invalid_option' })
    await assert.rejects(client.multi().set('a', '1').call('EXEC').exec(), { code: 'unsupported' })
    assert.equal(await client.get('a'), null)
  })

  it('gives each transaction of one turn its own outcome, in call order', async (t) => {
    const client = backend.connect(t)
    const outcomes = await Promise.allSettled([
      client.multi().incr('n').get('n').exec(),
      client.multi().incr('n').sendCommand(['SET', 'n']).exec(),
      client.multi().get('n').exec(),
      client.multi().incr('n').sendCommand(['SELECT', '1']).exec(),
      client.multi().exec(),
      client.multi().incr('n').getBuffer('n').exec(),
    ])
    assert.deepEqual(
      outcomes.map(({ value, reason }) => value ?? reason.code),
      [[1, '1'], 'server_error', ['1'], 'unsupported', [], [2, Buffer.from('2')]],
    )
  })

  it('repeats no write on a second exec', async (t) => {
    const client = backend.connect(t)
    const batch = client.pipeline().rpush('list', 'a')
    assert.deepEqual([batch.length, await batch.exec(), await batch.exec()], [1, [1], []])
  })

  it("has ioredis's habits when made with new Redis", async (t) => {
    const redis = new Redis(backend.options())
    const lazy = redis.duplicate({ lazyConnect: true })
    t.after(() => Promise.all([redis.quit(), lazy.quit()]))
    assert.deepEqual([redis.status, lazy.status, lazy instanceof Redis], ['connecting', 'wait', true])
    await new Promise((resolve) => redis.once('ready', resolve))
    assert.equal(redis.status, 'ready')
    const [first, [error]] = await lazy
      .pipeline([
        ['set', 'a', '1'],
        ['hget', 'a', 'b'],
      ])
      .exec()
    assert.deepEqual([first, error.code], [[null, 'OK'], 'server_error'])
    assert.deepEqual(await redis.multi().get('a').exec(), [[null, '1']])
    await redis.quit()
    assert.equal(redis.status, 'end')
  })

  it('answers the commands made before close, and refuses later ones', async () => {
    const [used, unused] = [createClient(backend.options()), createClient(backend.options())]
    const reply = used.set('a', '1')
    await Promise.all([used.close(), unused.close()])
    assert.equal(await reply, 'OK')
    for (const client of [used, unused]) await assert.rejects(client.get('a'), { code: 'client_closed' })
  })
})
