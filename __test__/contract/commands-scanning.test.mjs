import assert from 'node:assert/strict'
import { once } from 'node:events'
import { it } from 'node:test'
import { forEachBackend } from '../support/backends.mjs'

const named = (start, count) => Array.from({ length: count }, (_, n) => `${start}${n}`).sort()
/** A scan may give an element twice. */
const distinct = (elements) => [...new Set(elements)].sort()

async function gathered(pages) {
  const all = []
  for await (const page of pages) all.push(...page)
  return all
}

forEachBackend((backend) => {
  const skip = backend.name === 'acl' && 'this user has neither KEYS nor FLUSHDB'
  const users = named('user:', 200)

  async function filled(t, options) {
    const client = backend.connect(t, options)
    await Promise.all([...users.map((key) => client.set(key, '1')), client.sAdd('other', 'x')])
    return client
  }

  it('lists every key, by the name that other commands take', { skip }, async (t) => {
    const client = await filled(t)
    assert.deepEqual((await client.keys('user:*')).sort(), users)
    assert.deepEqual(await client.keysBuffer('o[a-z]he?'), [Buffer.from('other')])
    assert.deepEqual(await client.pipeline().set('new', '1').keys('n*').del('new').keys('n*').exec(), [
      'OK',
      ['new'],
      1,
      [],
    ])
    const transaction = client.multi().keys('other').exec()
    if (backend.cluster) await assert.rejects(transaction, { code: 'unsupported', message: /every master/ })
    else assert.deepEqual(await transaction, [['other']])
  })

  it("scans every key, with node-redis's iterator and ioredis's stream", async (t) => {
    const client = await filled(t)
    assert.deepEqual(distinct(await gathered(client.scanIterator())), ['other', ...users])
    assert.deepEqual(distinct(await gathered(client.scanIterator({ MATCH: 'user:*', COUNT: 50 }))), users)
    assert.deepEqual(await gathered(client.scanIterator({ TYPE: 'set', COUNT: 500 })), ['other'])
    assert.deepEqual(distinct(await gathered(client.scanStream({ match: 'user:*', count: 50 }))), users)
    assert.deepEqual(await gathered(client.scanBufferStream({ type: 'set', count: 500 })), [Buffer.from('other')])
  })

  it("answers scan in the shape of the caller's peer", async (t) => {
    const client = await filled(t)
    const page = await client.scan('0', { COUNT: 20 })
    assert.deepEqual(Object.keys(page), ['cursor', 'keys'])
    assert.deepEqual(await client.scan(0, 'COUNT', 20), [page.cursor, page.keys])
    assert.deepEqual(await client.pipeline().scan('0', { COUNT: 20 }).exec(), [page])
    const either = await client.scan('0')
    assert.deepEqual(either, [either.cursor, either.keys])
    await assert.rejects(client.scan(0, { COUNT: 20 }), { code: 'invalid_option', message: /cursor is a string/ })
    await assert.rejects(client.scan('nonsense'), { code: 'server_error', message: /invalid cursor/ })
  })

  it('misses no key while those that it has given are deleted', async (t) => {
    const client = await filled(t)
    for await (const keys of client.scanIterator({ MATCH: 'user:*', COUNT: 30 })) {
      await Promise.all(keys.map((key) => client.unlink(key)))
    }
    assert.deepEqual(await gathered(client.scanIterator({ COUNT: 500 })), ['other'])
  })

  it('keeps to its keyPrefix, whatever is in it, but not in call', { skip }, async (t) => {
    const options = backend.options()
    const [ours, theirs] = ['[é]*?\\:', 'é-x:'].map((end) => `${options.keyPrefix ?? ''}${end}`)
    const [client, neighbour] = [ours, theirs].map((keyPrefix) => backend.connect(t, { ...options, keyPrefix }))
    await Promise.all([client.set('mine', '1'), neighbour.set('yours', '1')])
    assert.deepEqual(await client.keys('*'), ['mine'])
    assert.deepEqual(await gathered(client.scanIterator({ COUNT: 500 })), ['mine'])
    assert.deepEqual(await gathered(client.scanStream({ match: '*s', count: 500 })), [])
    assert.deepEqual(await client.call('KEYS', `${theirs}*`), [`${theirs}yours`])

    const doubled = { code: 'invalid_option', message: /begins with the keyPrefix/ }
    await assert.rejects(neighbour.keys(`${theirs}*`), doubled)
    await assert.rejects(gathered(neighbour.scanStream({ match: `${theirs}*` })), doubled)
    await assert.rejects(neighbour.pipeline().keys(`${theirs}*`).exec(), doubled)
    await neighbour.set(`${theirs}twice`, '1')
    assert.deepEqual(await neighbour.keys(`\\${theirs}*`), [`${theirs}twice`])
  })

  it('scans hashes, sets and sorted sets', async (t) => {
    const client = backend.connect(t)
    // More than a server keeps in one block, which it would give in one page.
    const names = named('m', 600)
    await client.hSet('h', new Map(names.map((name) => [name, `${name}!`])))
    await client.sAdd('s', names)
    await client.zAdd(
      'z',
      names.map((value) => ({ value, score: 1.5 })),
    )
    assert.deepEqual(distinct(await gathered(client.sScanIterator('s', { COUNT: 100 }))), names)
    assert.deepEqual(distinct(await gathered(client.sscanStream('s', { count: 100 }))), names)
    assert.deepEqual(distinct(await gathered(client.hScanNoValuesIterator('h', { COUNT: 100 }))), names)
    const [one, same] = [
      { MATCH: 'm7', COUNT: 100 },
      { match: 'm7', count: 100 },
    ]
    assert.deepEqual(await gathered(client.hScanIterator('h', one)), [{ field: 'm7', value: 'm7!' }])
    assert.deepEqual(await gathered(client.hScanValuesIterator('h', one)), ['m7!'])
    assert.deepEqual(await gathered(client.zScanIterator('z', one)), [{ value: 'm7', score: 1.5 }])
    assert.deepEqual(await gathered(client.hscanStream('h', same)), ['m7', 'm7!'])
    assert.deepEqual(await gathered(client.zscanStream('z', same)), ['m7', '1.5'])
    assert.deepEqual(await gathered(client.sscanBufferStream('s', same)), [Buffer.from('m7')])
    await assert.rejects(gathered(client.hscanStream('s')), /WRONGTYPE/)
  })

  it('ends a stream that is closed', async (t) => {
    const stream = (await filled(t)).scanStream({ count: 1 })
    const seen = []
    stream.on('data', (keys) => {
      seen.push(...keys)
      stream.close()
    })
    await once(stream, 'end')
    assert.ok(seen.length < users.length)
  })

  it('refuses a misspelt pattern, which would give every key', async (t) => {
    const client = backend.connect(t)
    for (const scan of [
      () => client.scanIterator({ match: 'a*' }),
      () => client.scanIterator('a*'),
      () => client.sScanIterator('s', { pattern: 'a*' }),
      () => client.scanStream({ MATCH: 'a*' }),
    ]) {
      await assert.rejects(gathered(scan()), { code: 'invalid_option' })
    }
  })

  it('counts and flushes the whole database', { skip }, async (t) => {
    const client = await filled(t)
    assert.equal(await client.flushDb(), 'OK')
    assert.equal(await client.dbSize(), 0)
    await Promise.all(users.map((key) => client.set(key, '1')))
    assert.equal(await client.dbsize(), users.length)
    assert.deepEqual(await client.pipeline().flushall('SYNC').set('a', '1').dbsize().exec(), ['OK', 'OK', 1])
  })
})
