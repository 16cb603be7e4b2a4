// What only a real server shows: the stored keys, the work done in scripts, and permissions.
import assert from 'node:assert/strict'
import { after, before, beforeEach, describe, it } from 'node:test'
import { createClient } from 'feedwire'
import { Client, Repository, Schema } from 'feedwire/om'
import { numbered, openPeople } from '../support/entities.mjs'
import { startRedis } from '../support/redis-server.mjs'

const ROOT = 'om:{person}:'
const AGE = { age: { type: 'number' } }

describe('entities on Redis', () => {
  let server
  before(async () => {
    server = await startRedis()
  })
  beforeEach(() => server.cli('FLUSHALL'))
  after(() => server.stop())

  function connect(t, options) {
    const client = createClient({ url: server.url, ...options })
    t.after(() => client.close())
    return client
  }

  /** How often `work` makes the server run each command, also from scripts. */
  async function commandsOf(work) {
    await server.cli('CONFIG', 'RESETSTAT')
    await work()
    const stats = (await server.cli('INFO', 'commandstats')).matchAll(/cmdstat_(\w+):calls=(\d+)/g)
    return Object.fromEntries([...stats].map(([, name, calls]) => [name, Number(calls)]))
  }

  it('stores format 1', async (t) => {
    const fields = { ...AGE, name: { type: 'string' }, home: { type: 'point' }, note: { type: 'text' } }
    const a = { name: 'Ab', home: { longitude: 10, latitude: 20 }, note: 'The walks' }
    await openPeople(connect(t), { a, b: { age: 1 } }, { fields })
    assert.equal(await server.cli('HGET', `${ROOT}meta`, 'format'), '1')
    assert.equal(await server.cli('GET', `${ROOT}entity:a`), JSON.stringify(a))
    // A change to any of these makes stored indexes wrong, and needs a new format.
    assert.deepEqual(await server.cli('ZRANGE', `${ROOT}index`, 0, -1), [
      '*\0a',
      '*\0b',
      '3c7ba7ed38vbff0000000000000\0b',
      '3c7ba7ed38x\0a',
      '467bdfb023vc17a17a17a17a\0a',
      '4ab5d6e216wwalk\0a',
      '842dbeab05vab\0a',
      '842dbeab05x\0b',
    ])
  })

  it('refuses another format', async (t) => {
    const people = await openPeople(connect(t))
    await server.cli('HSET', `${ROOT}meta`, 'format', '2')
    for (const call of [() => people.save({}), () => people.fetch('a'), () => people.createIndex()]) {
      await assert.rejects(call, { code: 'unsupported', message: /format "2"/ })
    }
  })

  it("leaves no key behind, sweeps in steps, and never touches redis-om's keys", async (t) => {
    await server.cli('SET', 'person:p00000', 'theirs')
    const entities = numbered(1_000, (age) => ({ age, statement: `walk number ${age}`, skills: ['x'] }))
    const people = await openPeople(connect(t), entities)
    await people.remove('p00000')
    await people.expire(Object.keys(entities), 0)
    const { evalsha } = await commandsOf(async () => assert.equal(await people.search().count(), 0))
    assert.ok(evalsha >= 4, `${evalsha} scripts`)
    assert.deepEqual((await server.cli('KEYS', '*')).sort(), [`${ROOT}meta`, 'person:p00000'])
  })

  it('keeps only the ids after dropIndex', async (t) => {
    const people = await openPeople(connect(t), { a: { age: 1, statement: 'walk' } })
    await people.dropIndex()
    assert.deepEqual(await server.cli('ZRANGE', `${ROOT}index`, 0, -1), ['*\0a'])
  })

  it('reads few entities for a selective search or a first page, and none for an unchanged schema', async (t) => {
    const client = connect(t)
    const entities = numbered(3_000, (n) => ({
      age: n,
      verified: n % 2 === 0,
      name: `n${n % 1_000}`,
      statement: `common w${n % 1_000}`,
      home: { longitude: n / 100, latitude: 0 },
    }))
    const people = await openPeople(client, entities)
    const where = (field) => people.search().where(field)
    for (const search of [
      where('verified').true().and('name').eq('n4'),
      where('age').gt(1_500).and('age').lt(1_504),
      where('statement').matches('common w7').or('name').eq('n9').sortBy('age'),
      where('home').inRadius((circle) => circle.origin(10, 0).radius(2).km),
      where('verified').true().sortDescending('age'),
      where('age').gt(100),
      people.search().sortBy('name'),
    ]) {
      const { get } = await commandsOf(async () => assert.ok((await search.page(0, 10)).length >= 3))
      assert.ok(get <= 200, `${get} entities were read`)
    }
    const { get, hset } = await commandsOf(() => openPeople(client))
    assert.deepEqual([get, hset], [undefined, undefined])
  })

  it('has a search finish a rebuild that was cut short', async (t) => {
    await openPeople(
      connect(t),
      numbered(5_000, (age) => ({ age })),
      { fields: {} },
    )
    const [doomed, client] = [connect(t), connect(t)]
    const [first, second] = [doomed, client].map((each) => new Repository(new Schema('person', AGE), each))
    await Promise.all([doomed.connect(), second.search().count()])
    const cutShort = assert.rejects(first.createIndex(), { code: 'client_closed' })
    // Calls on one connection keep their order, so this is answered between two steps.
    await first.exists('a').then(() => first.exists('a'))
    doomed.disconnect()
    await cutShort

    assert.notEqual(await server.cli('HGET', `${ROOT}meta`, 'cursor'), null)
    assert.equal(await second.search().where('age').gte(0).count(), 5_000)
  })

  it('reads at most pageSize entities in a step', async (t) => {
    const people = await openPeople(
      connect(t),
      numbered(10, (age) => ({ age })),
    )
    const { evalsha } = await commandsOf(async () =>
      assert.equal((await people.search().all({ pageSize: 2 })).length, 10),
    )
    assert.equal(evalsha, 5)
  })

  it('sends a raw command through the class style', async (t) => {
    const om = await new Client().use(connect(t))
    await om.execute(['HSET', 'raw', 'age', 30, 'verified', true])
    assert.deepEqual(await om.execute(['HMGET', 'raw', 'age', 'verified']), ['30', '1'])
  })

  it('works for a user limited to a prefix, without dangerous commands', async (t) => {
    await server.cli('ACL', 'SETUSER', 'app', 'on', '>secret', '~app:*', '+@all', '-@dangerous')
    const client = connect(t, { username: 'app', password: 'secret', keyPrefix: 'app:' })
    const people = await openPeople(client, { a: { age: 1 }, b: { age: 2 }, c: {} })
    await people.update('a', { age: 3 })
    await people.expire('b', 0)
    await people.remove('c')
    assert.deepEqual(await people.search().where('age').gt(0).allIds(), ['a'])
    await people.dropIndex()
  })
})
