import assert from 'node:assert/strict'
import { it } from 'node:test'
import { createClient, FeedwireError } from 'feedwire'
import { Client, Entity, EntityId, EntityKeyName, Repository, Schema } from 'feedwire/om'
import { forEachBackend } from '../support/backends.mjs'
import { dataOf, numbered, openPeople, PERSON } from '../support/entities.mjs'

const BORN = new Date('1990-05-17T08:30:00.123Z')

forEachBackend((backend) => {
  it('gives back what was saved, with its types and its other properties', async (t) => {
    const people = await openPeople(backend.connect(t))
    const given = {
      name: 'Sample \0 "名" 🙂',
      age: 0.1 + 0.2,
      verified: false,
      born: BORN,
      home: { longitude: -0.1275, latitude: 51.507222 },
      skills: [],
      scores: [Number.MAX_SAFE_INTEGER, -1e300],
      statement: null,
      other: { nested: [{}, []] },
    }
    const saved = await people.save({ ...given, code: undefined })
    const id = saved[EntityId]
    assert.match(id, /^[0-9A-Z]{26}$/)
    assert.equal(saved[EntityKeyName], `person:${id}`)
    assert.deepEqual(dataOf(saved), given)
    assert.deepEqual(await people.fetch(id), saved)

    await people.save({ ...saved, age: 31 })
    assert.deepEqual(await people.search().where('age').eq(31).allIds(), [id])
    assert.equal(await people.search().count(), 1)
  })

  it('fetches and removes one id, several, or an array', async (t) => {
    const people = await openPeople(backend.connect(t), { a: { age: 1 }, b: { age: 2 }, c: {} })
    assert.deepEqual((await people.fetch('b', 'nobody', 'a')).map(dataOf), [{ age: 2 }, {}, { age: 1 }])
    assert.deepEqual((await people.fetch(['a'])).map(dataOf), [{ age: 1 }])
    assert.equal((await people.fetch('nobody'))[EntityId], 'nobody')
    assert.deepEqual([await people.exists('c'), await people.exists('nobody')], [true, false])
    await people.remove('a', 'nobody')
    await people.remove(['b'])
    await people.remove([])
    assert.deepEqual(await people.search().allKeys(), ['person:c'])
  })

  it('lists entities with generated ids in the order of their creation', async (t) => {
    const people = await openPeople(backend.connect(t))
    const ages = Array.from({ length: 600 }, (_, age) => age)
    const saved = await people.saveMany(ages.map((age) => ({ age })))
    const agesOf = (entities) => entities.map(({ age }) => age)
    const ids = saved.map((person) => person[EntityId])
    assert.deepEqual(agesOf(await people.search().return.all()), ages)
    assert.deepEqual(agesOf(await people.fetch(ids)), ages)
    await people.remove(ids)
    assert.equal(await people.search().count(), 0)
  })

  it('works in the class style', async (t) => {
    class Person extends Entity {
      name
      get greeting() {
        return `Hello, ${this.name}`
      }
    }
    const client = backend.connect(t)
    const om = await new Client().use(client)
    const people = om.fetchRepository(new Schema(Person, { name: PERSON.name, born: PERSON.born, age: PERSON.age }))
    await people.createIndex()

    const person = await people.createAndSave({ name: 'Sample', born: BORN.toISOString() })
    assert.equal(person.keyName, `Person:${person.entityId}`)
    assert.deepEqual(person.toJSON(), { entityId: person.entityId, name: 'Sample', born: BORN, age: null })
    person.age = 30
    assert.equal(await people.save(person), person.entityId)
    const found = await people.search().where('age').equals(30).return.first()
    assert.ok(found instanceof Person)
    assert.equal(found.greeting, 'Hello, Sample')

    const draft = people.createEntity({ name: 'Draft' })
    assert.deepEqual((await people.fetch(draft.entityId)).toJSON(), { ...draft.toJSON(), name: null })
    await people.save(draft)
    assert.equal((await people.update(draft.entityId, { age: 5 })).name, 'Draft')

    await om.close()
    assert.deepEqual([om.isOpen(), client.isOpen], [false, true])
    assert.throws(() => om.fetchRepository(new Schema(Person, {})), { code: 'client_closed' })
  })

  it('closes the connection that it opened', async () => {
    const om = await new Client().open(backend.options())
    const things = om.fetchRepository(new Schema('thing', {}, { idStrategy: async () => 'chosen' }))
    assert.equal((await things.save({}))[EntityId], 'chosen')
    await om.close()
    await assert.rejects(things.fetch('chosen'), { code: 'client_closed' })
  })

  it('takes a date as a Date, ISO text or epoch milliseconds', async (t) => {
    const client = backend.connect(t)
    const people = await openPeople(client)
    const texts = ['1990-05-17', '1990-05-17T10:30:00.123+02:00', '1990-05-17T08:30Z', '1969-12-31T23:59:59.999Z']
    for (const born of [...texts, BORN.getTime(), -3e11, new Date(0), new Date('+020000-01-01T00:00:00Z')]) {
      assert.deepEqual((await people.save({ born })).born, new Date(born))
    }
    const inSeconds = await openPeople(client, { a: { born: 86_400 } }, { name: 's', options: { dateUnit: 'seconds' } })
    assert.deepEqual((await inSeconds.update('a', { age: 1 })).born, new Date('1970-01-02'))
    assert.equal(await inSeconds.search().where('born').on(86_400).count(), 1)
  })

  it('refuses a bad value by its field, and stores nothing', async (t) => {
    const people = await openPeople(backend.connect(t), { a: { age: 1 } })
    const cycle = {}
    cycle.self = cycle
    const bad = {
      name: [5, ['x']],
      age: ['5', Number.NaN, 5n],
      verified: ['yes', 1],
      born: [
        1_700_000_000,
        'yesterday',
        '2030-02-30',
        '31-01-20',
        '2030-01-31T12:00:00',
        new Date(Number.NaN),
        1e16,
        true,
      ],
      home: [{ longitude: 181, latitude: 0 }, { longitude: 0, latitude: -85.06 }, { longitude: 0 }, '1,2'],
      skills: ['x', [1], new Set(['x'])],
      scores: [['1']],
      statement: [{}],
      other: [cycle, () => {}],
    }
    for (const [field, values] of Object.entries(bad)) {
      for (const value of values) {
        const refusal = { code: 'invalid_entity', message: new RegExp(`^"${field}`) }
        await assert.rejects(people.saveMany([{ age: 2 }, { [field]: value }]), refusal)
        await assert.rejects(people.update('a', { age: 2, [field]: value }), refusal)
      }
    }
    for (const args of [[null], [[]], ['a'], ['', {}], [undefined, {}], [5, {}], ['x'.repeat(513), {}]]) {
      await assert.rejects(
        people.save(...args),
        (error) => error instanceof FeedwireError && error.code === 'invalid_entity',
      )
    }
    assert.deepEqual((await people.search().all()).map(dataOf), [{ age: 1 }])
  })

  it('refuses an entity past a limit', async (t) => {
    const people = await openPeople(backend.connect(t))
    const scores = Array.from({ length: 10_001 }, (_, n) => n)
    const deep = scores.slice(0, 64).reduce((inner) => ({ inner }), {})
    for (const entity of [{ other: 'x'.repeat(8 << 20) }, { scores }, deep]) {
      await assert.rejects(people.save(entity), { code: 'too_large' })
    }
    await people.save('a', { scores: scores.slice(0, 9_900) })
    assert.equal(await people.search().where('scores').contains(9_899).count(), 1)
    await people.remove('a')
    assert.equal(await people.search().where('scores').contains(9_899).count(), 0)
  })

  it('refuses a bad schema when the repository is made', (t) => {
    const client = backend.connect(t)
    for (const [args, message] of [
      [['', {}], /needs a name/],
      [['a', { age: { type: 'integer' } }], /"age".*"integer"/],
      [['a', { age: { type: 'number', sortabel: true } }], /Did you mean sortable/],
      [['a', { age: { type: 'number', path: '$..age' } }], /"age".*path/],
      [['a', { age: { type: 'number', path: '$.ages[*]' } }], /number\[\]/],
      [['a', {}, { dateUnit: 'days' }], /dateUnit/],
      [[class Plain {}, {}], /must extend Entity/],
    ]) {
      assert.throws(() => new Repository(new Schema(...args), client), { code: 'invalid_option', message })
    }
  })

  it('loses none of many concurrent updates', async (t) => {
    const options = backend.options()
    const clients = [createClient(options), createClient(options), createClient(options)]
    t.after(() => Promise.all(clients.map((client) => client.close())))
    const repositories = await Promise.all(clients.map((client) => openPeople(client)))
    await repositories[0].save('a', { name: 'Sample', age: 1 })
    const changes = Array.from({ length: 90 }, (_, n) => ({ [`note${n}`]: n }))
    await Promise.all(changes.map((change, n) => repositories[n % 3].update('a', change)))

    const updated = await repositories[0].update('a', { age: null, name: undefined })
    assert.deepEqual(dataOf(updated), Object.assign({ name: 'Sample', age: null }, ...changes))
    assert.equal(await repositories[1].search().where('age').eq(1).count(), 0)
    assert.equal(await repositories[0].update('nobody', { age: 1 }), null)
    assert.equal(await repositories[0].exists('nobody'), false)
  })

  it('keeps an expiry through save and update, and not past the entity', async (t) => {
    const client = backend.connect(t)
    const people = await openPeople(client, { a: {}, b: {}, c: {}, d: {}, e: {} })
    await people.expire(['a', 'b', 'c', 'nobody'], 1)
    await Promise.all([people.save('a', { age: 1 }), people.update('b', { age: 1 }), people.remove('c')])
    await people.save('c', {})
    await people.expireAt('d', new Date(0))
    await people.expireAt('e', new Date(Date.now() + 3_600_000))
    await backend.pass(client, 1_050)

    assert.deepEqual(dataOf(await people.fetch('a')), {})
    assert.equal(await people.update('a', { age: 2 }), null)
    await people.save('b', { age: 2 })
    assert.deepEqual(await people.search().allIds(), ['b', 'c', 'e'])
    assert.equal(await people.search().where('age').eq(1).count(), 0)
    await assert.rejects(people.expire('b', 'soon'), { code: 'invalid_option' })
  })

  it('counts rightly just after many entities have expired at once', async (t) => {
    const entities = numbered(1_200, (age) => ({ age }))
    const people = await openPeople(backend.connect(t), entities)
    await people.expire(Object.keys(entities).slice(0, -2), 0)
    assert.equal(await people.search().where('age').gte(0).count(), 2)
  })

  it('keeps schemas apart, whatever their names', async (t) => {
    const client = backend.connect(t)
    const names = ['a', 'a}', '{a}', '{}', 'a%7D', 'a}:entity:x', 'a b*']
    const repositories = await Promise.all(names.map((name) => openPeople(client, { '{x}': { name } }, { name })))
    for (const [n, people] of repositories.entries()) {
      assert.deepEqual((await people.search().all()).map(dataOf), [{ name: names[n] }])
    }
  })
})
