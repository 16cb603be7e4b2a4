// Whatever an entity, a schema or a search is given either takes effect or is refused.
import assert from 'node:assert/strict'
import { it } from 'node:test'
import { Client, Entity, EntityId, Repository, Schema } from 'feedwire/om'
import { forEachBackend } from '../support/backends.mjs'
import { dataOf, openPeople, PERSON } from '../support/entities.mjs'

/** As an ORM's model, it hides a column. */
class Model {
  name = 'Sample'
  passwordHash = 'secret'
  toJSON() {
    return { name: this.name }
  }
}

class Person extends Entity {
  cache = new Map()
  toJSON() {
    return { name: this.name }
  }
}

forEachBackend((backend) => {
  const classStyle = (t) =>
    new Repository(new Schema(Person, { name: PERSON.name, passwordHash: PERSON.name }), backend.connect(t))

  it('stores what toJSON gives, by every way in and at any depth', async (t) => {
    const people = await openPeople(backend.connect(t), { a: {} })
    const stored = [
      await people.save(new Model()),
      await people.createAndSave(new Model()),
      await people.save(people.createEntity(new Model())),
      await people.update('a', new Model()),
      ...(await people.saveMany([new Model()])),
    ]
    for (const entity of stored) assert.deepEqual(dataOf(await people.fetch(entity[EntityId])), { name: 'Sample' })
    assert.deepEqual((await people.save({ owners: [new Model()] })).owners, [{ name: 'Sample' }])

    const classy = classStyle(t)
    assert.equal((await classy.createAndSave(new Model())).passwordHash, null)
    assert.equal(classy.createEntity(new Model()).passwordHash, null)
  })

  it("keeps a field that an Entity's own toJSON hides from an API", async (t) => {
    const people = classStyle(t)
    const id = await people.save(people.createEntity({ name: 'Sample', passwordHash: 'secret' }))
    assert.equal((await people.fetch(id)).passwordHash, 'secret')
  })

  it('refuses a value that would not come back, by its path', async (t) => {
    const people = await openPeople(backend.connect(t))
    for (const [other, message] of [
      [Buffer.from('x'), /"other" is bytes/],
      [{ toJSON: () => ({ tags: new Set() }) }, /"other.tags" is a Set/],
      [{ toJSON: () => Number.NaN }, /"other" is NaN/],
      [[1, undefined], /"other.1" is undefined/],
      [new Array(1), /"other.0" is undefined/],
    ]) {
      await assert.rejects(people.save({ other }), { code: 'invalid_entity', message })
    }
    assert.throws(() => people.createEntity(new Map()), { code: 'invalid_entity' })
    assert.equal(await people.search().count(), 0)
  })

  it('refuses a property that the class style would drop', async (t) => {
    const people = classStyle(t)
    const refusal = { code: 'invalid_entity', message: /"nmae" is not a field/ }
    const person = await people.createAndSave({ name: 'Sample' })
    assert.equal((await people.update(person.entityId, { entityId: person.entityId, name: 'New' })).name, 'New')
    assert.throws(() => people.createEntity({ nmae: 'x' }), refusal)
    await assert.rejects(people.createAndSave({ nmae: 'x' }), refusal)
    await assert.rejects(people.update(person.entityId, { nmae: 'x' }), refusal)
    await assert.rejects(people.save(Object.assign(person, { nmae: 'x' })), refusal)
  })

  it('refuses a time in the wrong unit, and a date as a time to live', async (t) => {
    const client = backend.connect(t)
    const people = await openPeople(client, { a: {} })
    const inSeconds = await openPeople(client, {}, { name: 's', options: { dateUnit: 'seconds' } })
    await assert.rejects(people.save({ born: Date.now() * 1000 }), { message: /microseconds/ })
    await assert.rejects(inSeconds.save({ born: Date.now() }), { message: /dateUnit, seconds/ })
    await assert.rejects(people.expire('a', Date.now() / 1000 + 60), { code: 'invalid_option', message: /expireAt/ })
  })

  it('refuses an option of a schema that would do nothing', (t) => {
    const client = backend.connect(t)
    const open = (field, options) => () => new Repository(new Schema('a', { field }, options), client)
    for (const name of ['alias', 'field', 'matcher', 'separator', 'weight']) {
      assert.throws(open({ type: 'text', [name]: 'x' }), { code: 'unsupported', message: new RegExp(name) })
    }
    for (const name of ['indexName', 'indexHashName']) {
      assert.throws(open(PERSON.age, { [name]: 'x' }), { code: 'unsupported', message: new RegExp(name) })
    }
    for (const [field, options, message] of [
      [{ type: 'text', caseSensitive: true }, {}, /caseSensitive/],
      [{ type: 'string', stemming: true }, {}, /stemming/],
      [{ type: 'point', sortable: true }, {}, /sortable/],
      [{ type: 'string', normalized: false }, {}, /normalized/],
      [{ type: 'string', default: () => 'x' }, {}, /"default" is not an option/],
      [PERSON.age, { prefix: 'other' }, /prefix is for the class style/],
      [PERSON.age, { dataStructure: 'LIST' }, /dataStructure/],
      [PERSON.age, { useStopWords: 'OFF', stopWords: ['x'] }, /CUSTOM/],
      [PERSON.age, { idStrategie: () => 'x' }, /Did you mean idStrategy/],
    ]) {
      assert.throws(open(field, options), { code: 'invalid_option', message })
    }
    open({ type: 'string', sortable: true, normalized: true }, { dataStructure: 'JSON' })()
  })

  it('refuses an extra argument, and does nothing', async (t) => {
    const client = backend.connect(t)
    const people = await openPeople(client, { a: { age: 1 } })
    const where = (field) => people.search().where(field)
    const refusal = { code: 'invalid_option', message: /takes/ }
    for (const call of [
      () => people.save({}, { ttl: 5 }),
      () => people.save('b', {}, { ttl: 5 }),
      () => people.update('a', { age: 2 }, { upsert: true }),
      () => people.expire('a', 0, 'NX'),
      () => people.dropIndex({ deleteDocuments: true }),
      () => people.search().returnFirst(5),
      () => people.search().count('age'),
    ]) {
      await assert.rejects(call(), refusal)
    }
    for (const call of [
      () => people.search({ age: 2 }),
      () => people.search().and('age', 2),
      () => where('age').eq(1, 2),
      () => where('verified').true(false),
      () => where('skills').contain('x', 'y'),
      () => where('statement').matches('walk', 'rain'),
      () => where('statement').matches('walk', { language: 'fr' }),
      () => where('home').inRadius((circle) => circle.radius(5, 'km')),
      () => new Repository(new Schema('a', {}), client, {}),
      () => new Schema('a', {}, {}, {}),
      () => new Client('memory://'),
    ]) {
      assert.throws(call, refusal)
    }
    assert.deepEqual((await people.search().all(undefined, undefined)).map(dataOf), [{ age: 1 }])
    assert.deepEqual(await Promise.all(['a', 'b'].map(people.exists, people)), [true, false])
  })

  it('refuses a part of a search that would be left out', async (t) => {
    const people = await openPeople(backend.connect(t), { a: { age: 2 }, b: { age: 1 } })
    const unfinished = people.search()
    unfinished.where('age')
    await assert.rejects(unfinished.all(), { code: 'invalid_query', message: /"age" needs a comparison/ })
    await assert.rejects(people.search().all({ limit: 1 }), { code: 'invalid_option', message: /"limit"/ })
    const fuzzy = people.search().where('statement').matches('x', { levenshteinDistance: 1 })
    await assert.rejects(fuzzy.all(), { code: 'unsupported' })
    for (const call of [
      () => people.search().where((inner) => inner.where('age').gt(0).sortBy('age')),
      () => people.search().sortBy('name').sortBy('age'),
      () => people.search().where('age').exactly.gt(1),
    ]) {
      assert.throws(call, { code: 'invalid_query' })
    }

    const reused = people.search().sortBy('name')
    assert.deepEqual(await reused.allIds({ pageSize: 1 }), ['a', 'b'])
    assert.deepEqual(await reused.sortBy('age').allIds({ pageSize: 1 }), ['b', 'a'])
  })

  it('refuses to open a Client to a second target, or to send a word that is missing', async (t) => {
    const options = backend.options()
    const om = await new Client().open(options)
    t.after(() => om.close())
    assert.equal(await om.open(options), await om.open())
    await assert.rejects(om.open('memory://other'), { code: 'invalid_option', message: /already open/ })
    await assert.rejects(om.execute(['SET', 'key', undefined]), { name: 'FeedwireError' })
    await assert.rejects(om.execute('PING'), { code: 'invalid_option' })
  })
})
