import assert from 'node:assert/strict'
import { it } from 'node:test'
import { createClient } from 'feedwire'
import { forEachBackend } from '../support/backends.mjs'

const BOOKS = {
  1: { title: 'b', year: '2001' },
  2: { title: 'B', year: '1999.5' },
  3: { title: 'é', year: '2001' },
  10: { title: 'b', year: '300' },
  4: { note: 'no title, no year' },
}
/** 9 has no hash. */
const SHELF = ['3', '9', '1', '10', '4', '2']

const idsOf = (rows) => rows.map(({ id }) => id)

async function addBooks(client) {
  for (const [id, fields] of Object.entries(BOOKS)) await client.hset(`books:${id}`, fields)
  await client.rpush('list', ...SHELF)
  await client.sadd('set', ...SHELF)
  await client.zadd('zset', ...SHELF.flatMap((id, place) => [Math.floor(place / 2), id]))
  return client
}

forEachBackend((backend) => {
  const canSort = !backend.enforcesSlots && !['acl', 'kvrocks'].includes(backend.name)
  const open = (t) => addBooks(backend.connect(t))

  /** The rows, which every strategy must agree on. */
  async function load(client, key, options, strategies = ['auto', ...(canSort ? ['sort'] : [])]) {
    const by = (strategy) => client.loadRelated(key, { hash: 'books:*', fields: ['title'], ...options, strategy })
    const rows = await by('pipeline')
    for (const strategy of strategies) assert.deepEqual(await by(strategy), rows, `${strategy} on ${key}`)
    return rows
  }

  it('keeps a row for a missing hash and a missing field', async (t) => {
    const client = await open(t)
    await client.set('books:9', 'not a hash')
    await client.rpush('list', '8', '3')
    const row = (id, title, note = null) => ({ id, fields: { title, note } })
    assert.deepEqual(await load(client, 'list', { fields: ['title', 'note'] }), [
      row('3', 'é'),
      { id: '9', fields: null },
      row('1', 'b'),
      row('10', 'b'),
      row('4', null, BOOKS[4].note),
      row('2', 'B'),
      { id: '8', fields: null },
      row('3', 'é'),
    ])
    assert.deepEqual(await load(client, 'list', { offset: 4, count: 1 }), [{ id: '4', fields: null }])
    assert.deepEqual(await load(client, 'missing'), [])
  })

  it('loads every field when none is named', async (t) => {
    const rows = await load(await open(t), 'list', { fields: undefined }, ['auto'])
    assert.deepEqual(
      rows,
      SHELF.map((id) => ({ id, fields: BOOKS[id] ?? null })),
    )
  })

  for (const [keys, options, expected] of [
    [['list'], {}, SHELF],
    [['zset'], {}, ['3', '9', '1', '10', '2', '4']],
    [['set'], {}, ['1', '10', '2', '3', '4', '9']],
    [['list', 'set', 'zset'], { sortBy: 'year' }, ['4', '9', '10', '2', '1', '3']],
    [['list', 'set', 'zset'], { sortBy: 'books:*->title', alpha: true }, ['4', '9', '2', '1', '10', '3']],
  ]) {
    it(`gives every page of a ${keys.join(', ')} in order, with ${JSON.stringify(options)}`, async (t) => {
      const client = await open(t)
      const pages = [[], [0, 0], [0, 2], [0, 6], [1, 3], [4, 10], [3], [6], [7, 2], [2 ** 32 - 1, 2 ** 32 - 1]]
      for (const key of keys) {
        for (const [offset, count] of pages) {
          const page = (ids) => ids.slice(offset).slice(0, count)
          const ids = async (order) => idsOf(await load(client, key, { ...options, offset, count, order }))
          assert.deepEqual(await ids('ASC'), page(expected), `${key} ${offset} ${count}`)
          assert.deepEqual(await ids(' desc'), page(expected.toReversed()), `${key} ${offset} ${count}`)
        }
      }
    })
  }

  it('pages keys of each type in turn on one client', async (t) => {
    const client = await open(t)
    for (const _ of [1, 2]) {
      assert.deepEqual(idsOf(await load(client, 'list', { offset: 1, count: 2 })), ['9', '1'])
      assert.deepEqual(idsOf(await load(client, 'set', { offset: 1, count: 2 })), ['10', '2'])
    }
  })

  it('pages through more ids than one pipeline holds, with many ties', async (t) => {
    const client = backend.connect(t)
    const ids = Array.from({ length: 5200 }, (_, id) => String(id))
    await client.sadd('set', ...ids)
    const rated = ids.filter((id) => id % 50 === 0)
    await Promise.all(rated.map((id) => client.hset(`books:${id}`, 'title', id, 'stars', 1 + (id % 3))))
    const best = [2, 1].flatMap((rest) =>
      rated
        .filter((id) => id % 3 === rest)
        .sort()
        .reverse(),
    )
    for (const alpha of [false, true]) {
      const rows = await load(client, 'set', { sortBy: 'stars', alpha, order: 'DESC', offset: 25, count: 20 })
      assert.deepEqual(
        rows,
        best.slice(25, 45).map((id) => ({ id, fields: { title: id } })),
      )
    }
  })

  it('reads numbers as SORT does, and names a value that is none', async (t) => {
    const client = backend.connect(t)
    const years = ['-inf', '-0x2', '-1', '', '1e-400', ' .5', '+2', '3 ', '0x10', '1e3', '1e999']
    for (const [place, year] of years.entries()) {
      await client.hset(`books:${20 + place}`, 'title', year, 'year', year)
      await client.sadd('set', 20 + place)
      const rows = await load(client, 'set', { sortBy: 'year' })
      assert.deepEqual(
        rows.map(({ fields }) => fields.title),
        years.slice(0, place + 1),
      )
    }
    await client.hset('books:21', 'year', 'soon')
    for (const strategy of ['auto', 'pipeline', ...(canSort ? ['sort'] : [])]) {
      const rows = client.loadRelated('set', { hash: 'books:*', fields: ['title'], sortBy: 'year', count: 1, strategy })
      await assert.rejects(rows, { code: 'invalid_option', message: /"21" is "soon".*alpha/ })
    }
  })

  it("bounds a sorted set's scores", async (t) => {
    const client = await open(t)
    for (const [options, expected] of [
      [{ min: 1, max: '+inf' }, ['1', '10', '2', '4']],
      [{ min: ' (0', max: 1 }, ['1', '10']],
      [{ min: -Infinity, max: '(1' }, ['3', '9']],
      [{ min: '1', order: 'DESC', offset: 1, count: 2 }, ['2', '10']],
      [{ min: 1, sortBy: 'year', offset: 1 }, ['10', '2', '1']],
      [{ max: 1e300, count: 0 }, []],
      [{ min: 2, max: 1 }, []],
      [{ min: '(1', max: '(1' }, []],
    ]) {
      assert.deepEqual(idsOf(await load(client, 'zset', options, ['auto'])), expected, JSON.stringify(options))
    }
    await assert.rejects(load(client, 'list', { min: 0 }), { code: 'invalid_option', message: /sorted set/ })
  })

  it('takes ids and field names as text', async (t) => {
    const client = backend.connect(t)
    const ids = ['*', 'a->b', '#', '', '😀']
    await client.rpush('list', ...ids)
    for (const id of ids) await client.hset(`books:${id}:x`, '__proto__', id, 'a->*', '1', '#', '2')
    const rows = await load(client, 'list', { hash: 'books:*:x', fields: ['__proto__', 'a->*', '#'] })
    assert.deepEqual(
      rows,
      ids.map((id) => ({ id, fields: { ['__proto__']: id, 'a->*': '1', '#': '2' } })),
    )
  })

  for (const [what, prefix, hash, field] of [
    ['a * in keyPrefix', 'a*:', 'books:*', 'title'],
    ['a -> in the pattern', '', 'books:*->en', 'title'],
    ['an empty field name', '', 'books:*', ''],
    ['a NUL in a field name', '', 'books:*', 'a\0b'],
    ['a hash tag', '{shop}:', 'books:*', 'title'],
  ]) {
    it(`finds the rows with ${what}`, async (t) => {
      const options = backend.options()
      const client = createClient({ ...options, keyPrefix: `${options.keyPrefix ?? ''}${prefix}` })
      t.after(() => client.close())
      await client.rpush('list', '1')
      await client.hset(hash.replace('*', '1'), field, 'found')
      const rows = await load(client, 'list', { hash, fields: [field] }, ['auto'])
      assert.deepEqual(rows, [{ id: '1', fields: { [field]: 'found' } }])
    })
  }

  it('refuses what it cannot do, and says why', async (t) => {
    const client = await open(t)
    for (const [options, code, message] of [
      [{ hash: undefined }, 'invalid_option', /hash must have one \*/],
      [{ hash: '*:*' }, 'invalid_option', /hash must have one \*/],
      [{ fields: [] }, 'invalid_option', /fields must be/],
      [{ fields: 'title' }, 'invalid_option', /fields must be/],
      [{ sortBy: 'weight_*' }, 'invalid_option', /a field of the hash/],
      [{ order: 'up' }, 'invalid_option', /'ASC', 'DESC'/],
      [{ alpha: true }, 'invalid_option', /Give sortBy/],
      [{ count: -1 }, 'invalid_option', /count/],
      [{ min: Number.NaN }, 'invalid_option', /min must be/],
      [{ sortby: 'year' }, 'invalid_option', /Did you mean sortBy/],
      [{ strategy: 'sort' }, 'invalid_option', /needs fields/],
      [{ strategy: 'sort', fields: ['title'], min: 0 }, 'unsupported', /min or max/],
    ]) {
      await assert.rejects(client.loadRelated('zset', { hash: 'books:*', ...options }), { code, message })
    }
    await assert.rejects(client.loadRelated('zset', { hash: 'books:*' }, { count: 1 }), { message: /too many/ })
    for (const strategy of ['auto', 'pipeline']) {
      const rows = client.loadRelated('books:1', { hash: 'books:*', fields: ['title'], strategy })
      await assert.rejects(rows, { code: 'server_error', message: /^WRONGTYPE .* kind of value\. Use another/ })
    }
  })
})
