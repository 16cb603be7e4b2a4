import assert from 'node:assert/strict'
import { it } from 'node:test'
import { forEachBackend } from '../support/backends.mjs'
import { numbered, openPeople } from '../support/entities.mjs'

/** Asserts the ids that a search finds, as one string, and that its count agrees. */
async function finds(search, ids) {
  assert.equal((await search.return.allIds()).join(' '), ids)
  assert.equal(await search.return.count(), ids ? ids.split(' ').length : 0)
}

forEachBackend((backend) => {
  async function open(t, entities, settings) {
    const people = await openPeople(backend.connect(t), entities, settings)
    return { people, where: (subject) => people.search().where(subject) }
  }

  it('matches strings whole, and their marks only as themselves', async (t) => {
    const long = 'x'.repeat(300)
    const values = [
      'a',
      'a*',
      '*',
      'a|b',
      'a,b',
      '@a',
      '-a',
      '{a}',
      'a b',
      ' a',
      '',
      'a\0',
      'a\x01',
      '名前',
      `${long}1`,
      `${long}2`,
    ]
    const { where } = await open(
      t,
      numbered(values.length, (n) => ({ name: values[n], skills: [values[n]] })),
    )
    for (const [n, value] of values.entries()) {
      await finds(where('name').equals(value), `p${String(n).padStart(5, '0')}`)
      await finds(where('skills').contains(value), `p${String(n).padStart(5, '0')}`)
    }
  })

  it('ignores letter case unless the field is case-sensitive', async (t) => {
    const { where } = await open(t, { a: { name: 'Straße É', code: 'Ab' }, b: { name: 'ΟΔΟΣ', code: 'ab' } })
    await finds(where('name').eq('STRASSE e\u0301'), 'a')
    await finds(where('name').eq('οδοσ'), 'b')
    await finds(where('code').eq('Ab'), 'a')
  })

  it('compares numbers, dates, booleans and arrays under every alias', async (t) => {
    const day = (n) => new Date(Date.UTC(2030, 0, n))
    const { where } = await open(t, {
      a: { age: -1, born: day(1), verified: true, skills: ['x', 'y'], scores: [1, 9] },
      b: { age: 2, born: day(2), verified: false, skills: ['y'], scores: [4, 5] },
      c: { age: 10, born: day(3) },
      d: {},
    })
    for (const [names, ids] of [
      ['eq equal equals equalTo on', 'b'],
      ['gt greaterThan after', 'c'],
      ['gte greaterThanOrEqualTo onOrAfter', 'b c'],
      ['lt lessThan before', 'a'],
      ['lte lessThanOrEqualTo onOrBefore', 'a b'],
    ]) {
      for (const name of names.split(' ')) {
        for (const age of [2, ' 2 ']) await finds(where('age').is[name](age), ids)
        for (const born of [day(2), '2030-01-02', day(2).getTime()]) await finds(where('born')[name](born), ids)
      }
    }
    await finds(where('age').between(-Infinity, 2), 'a b')
    await finds(where('age').between(10, 2), '')
    await finds(where('age').is.not.between(0, 5), 'a c d')
    await finds(where('verified').is.true(), 'a')
    await finds(where('verified').false(), 'b')
    await finds(where('verified').is.not.true(), 'b c d')
    await finds(where('skills').containsOneOf('X', 'y'), 'a b')
    await finds(where('skills').containOneOf(), '')
    await finds(where('skills').does.not.contain('x'), 'b c d')
    await finds(where('scores').between(3, 6), 'b')
    await finds(where('scores').gt(3).and('scores').lt(2), 'a')
  })

  it('groups from the left, and by sub-searches', async (t) => {
    const { where } = await open(t, { a: { age: 1, verified: false }, b: { age: 2, verified: true } })
    await finds(where('age').eq(1).or('age').eq(2).and('verified').true(), 'b')
    await finds(
      where('age')
        .eq(1)
        .or((search) => search.where('age').eq(2).and('verified').true()),
      'a b',
    )
  })

  it('stems text, drops stop words and needs every other word', async (t) => {
    const entities = {
      a: { statement: 'I like piña coladas and walks in the rain.Yes' },
      b: { statement: 'Walking, not running' },
      c: { statement: 'Прогулка 東京 the dog’s rain' },
    }
    const { where } = await open(t, entities)
    await finds(where('statement').matches('walk raining'), 'a')
    await finds(where('statement').match('The WALKED'), 'a b')
    await finds(where('statement').does.not.match('walk'), 'c')
    await finds(where('statement').matches('прогулка 東京 dogs'), 'c')
    await finds(where('statement').matches('PIN\u0303A'), 'a')
    await finds(where('statement').matches('wal*'), 'a b')
    await finds(where('statement').matches('running|rain'), '')
    await finds(where('statement').matches('walk -rain'), 'a')
    await finds(where('statement').matchesExactly('Walks in the rain'), 'a')
    await finds(where('statement').exactly.matches('walk in the rain'), '')
    await finds(where('statement').matchExact('walks rain'), '')

    const fields = { statement: { type: 'text', stemming: false } }
    const literal = await open(t, entities, { fields, options: { useStopWords: 'CUSTOM', stopWords: ['Rain'] } })
    await finds(literal.where('statement').matches('the rain'), 'a c')
    await finds(literal.where('statement').matches('walk'), '')
  })

  /** Each row is a query, a text that it must find, and one that it must not. */
  async function tellsApart(t, method, rows) {
    const { people, where } = await open(t)
    for (const [query, hit, miss = ''] of rows) {
      await Promise.all([people.save('hit', { statement: hit }), people.save('miss', { statement: miss })])
      const search = where('statement')[method](query)
      assert.deepEqual([query, await search.allIds(), await search.count()], [query, ['hit'], 1])
    }
  }

  it('finds words with or without their accents, and after an apostrophe', async (t) => {
    await tellsApart(t, 'matches', [
      ['cafe', 'Best café in town'],
      ['CAFÉ', 'a cafe'],
      ['caf*', 'Ｃａｆé'],
      ['HAUPTSTRASSE', 'Haupt\u00adstraße 5'],
      ['istanbul', "İstanbul'da"],
      ['lodz oeuvre soren', 'Łódź, œuvre, Søren'],
      ['οδος', 'ΟΔΌΣ'],
      ['еж', 'ёж'],
      ['мой', 'мой', 'мои'],
      ['שלום', 'שָׁלוֹם'],
      ['hôtel', "l'hôtel"],
      ['hotel', 'dell’hotel'],
      ["don't", 'don’t', 'Don T'],
      ['thé', 'thé vert', 'the green'],
    ])
    await tellsApart(t, 'matchesExactly', [["a l'hotel", 'à l’hôtel', "l'hôtel a"]])
  })

  it('needs every word that tells two texts apart', async (t) => {
    await tellsApart(t, 'matches', [
      ['vitamin D', 'vitamin D', "vitamin C d'orange"],
      ['vitamin A deficiency', 'a deficiency of vitamin A', 'a deficiency of vitamin C'],
      ['plan a', 'Plan A', 'a plan B'],
      ['take a walk', 'taking walks'],
      ['A walk', 'walks'],
      ['the who', 'The Who'],
      ['before dawn', 'before dawn', 'after dawn'],
    ])
  })

  it('finds characters in a row, in scripts without spaces', async (t) => {
    const rows = [
      ['京都', '京都の寺', '東京の都市'],
      ['京都', '私は京都へ', '東京、都市'],
      ['人人', '人人平等', '人'],
      ['寺', '京都の寺', '京都'],
      ['ホテル', 'ビジネスホテル', 'ルテホ'],
      ['がき', 'はがき', 'かき'],
      ['iPhone手机', '新iPhone手机壳', 'iPhone机手'],
      ['서울', '서울에서', '울서'],
      ['แมว', 'ฉันรักแมว', 'แวม'],
    ]
    await tellsApart(t, 'matches', [...rows, ['寺 京都*', '京都の寺', '東京の都の寺']])
    await tellsApart(t, 'matchesExactly', rows)
  })

  it('takes a day alone for that whole day', async (t) => {
    const { where } = await open(t, {
      a: { born: '2030-01-30T23:59:59.999Z' },
      b: { born: '2030-01-31' },
      c: { born: '2030-01-31T23:59:59.999Z' },
      d: { born: '2030-02-01T00:00:00Z' },
    })
    const expected = { on: 'b c', before: 'a', onOrBefore: 'a b c', after: 'd', onOrAfter: 'b c d' }
    for (const [method, ids] of Object.entries(expected)) await finds(where('born')[method](' 2030-01-31'), ids)
    await finds(where('born').not.on('2030-01-31'), 'a d')
    await finds(where('born').between('2030-01-30', '2030-01-31'), 'a b c')
    await finds(where('born').on('2030-01-31').sortDesc('born'), 'c b')
    await finds(where('born').on('2030-01-31T00:00:00Z'), 'b')
    await finds(where('born').after(new Date('2030-01-31')), 'c d')
  })

  it('takes a word that ends in * for any that starts so, whatever its stem', async (t) => {
    const statements = { a: 'brown fox', b: 'Running happy', c: 'the dying BRIDGE', d: 'run then' }
    const { where } = await open(
      t,
      Object.fromEntries(Object.entries(statements).map(([id, statement]) => [id, { statement }])),
    )
    for (const [query, ids] of Object.entries({
      'br*': 'a c',
      'BRO*': 'a',
      'foxes br*': 'a',
      'runn*': 'b',
      'run*': 'b d',
      'happy* ru*': 'b',
      'dyi*': 'c',
      'the*': '',
      'b*n': '',
    })) {
      await finds(where('statement').matches(query), ids)
    }
    await finds(where('statement').does.not.match('br*'), 'b d')
    await finds(where('statement').matchesExactly('br*'), '')
  })

  it('finds nothing for a text that leaves nothing to look for', async (t) => {
    const { where } = await open(t, { a: { statement: 'this and that', age: 1 }, b: { statement: 'rain', age: 2 } })
    for (const query of ['this', 'in the', '*', '?!', '']) {
      await finds(where('statement').matches(query), '')
      await finds(where('statement').does.not.match(query), 'a b')
      await finds(where('statement').matches(query).or('age').eq(2), 'b')
      await finds(where('statement').matches(query).and('age').eq(2).sortBy('age'), '')
    }
    await finds(where('statement').matchesExactly('this and'), 'a')
  })

  it('finds strings by how they start, literally', async (t) => {
    const long = 'x'.repeat(300)
    const values = { a: 'Brown', b: 'br*', c: 'bs', d: 'br\u{10ffff}z', e: `${long}1`, f: `${long}2`, g: 'b' }
    const entities = Object.entries(values).map(([id, name]) => [id, { name, code: name, skills: [name, `${name}!`] }])
    const { where } = await open(t, { ...Object.fromEntries(entities), h: {} })
    for (const field of ['name', 'skills']) {
      for (const [prefix, ids] of [
        ['BR', 'a b d'],
        ['br*', 'b'],
        ['br\u{10ffff}', 'd'],
        [long, 'e f'],
        [`${long}2`, 'f'],
        ['', 'a b c d e f g'],
      ]) {
        await finds(where(field).startsWith(prefix), ids)
      }
      await finds(where(field).not.startsWith('b'), 'e f h')
    }
    await finds(where('code').startsWith('B'), 'a')
    await finds(where('name').equals('br*'), 'b')
    await assert.rejects(where('age').startsWith('1').return.all(), { code: 'invalid_query' })
  })

  it('reads an absent array as empty in a HASH schema, and only there', async (t) => {
    const hash = await open(t, { a: { name: 'x' } }, { options: { dataStructure: 'HASH' } })
    assert.deepEqual((await hash.people.fetch('a')).skills, [])
    assert.deepEqual((await hash.where('name').eq('x').return.first()).skills, [])
    assert.equal('skills' in (await (await open(t, { a: { name: 'x' } })).people.fetch('a')), false)
  })

  it('answers other calls in the middle of a heavy search', async (t) => {
    const words = (n) => Array.from({ length: 1000 }, (_, at) => `w${(at * 7 + n) % 300}`).join(' ')
    const { people } = await open(
      t,
      numbered(250, (n) => ({ statement: words(n) })),
    )
    const search = people.search().where('statement').matchesExactly('w0 w7')
    for (let n = 1; n < 100; n++) search.or('statement').matchesExactly(`w${n} w${n}`)
    const other = await backend.connect(t).connect()
    let [count, answered] = [undefined, 0]
    search.return.count().then((found) => (count = found))
    // The search takes a handful of round trips, so many more than that must have come while it computed.
    for (; count === undefined; answered++) await other.exists('key')
    assert.equal(
      count,
      Array.from({ length: 250 }, (_, n) => ` ${words(n)} `).filter((text) => text.includes(' w0 w7 ')).length,
    )
    assert.ok(answered > 15, `${answered} calls were answered`)
  })

  it('measures distance in each unit, across the date line and over a pole', async (t) => {
    const at = (longitude, latitude) => ({ home: { longitude, latitude } })
    const { where } = await open(t, {
      a: at(0, 0),
      b: at(1, 0),
      east: at(180, 10),
      north: at(170, 85.05112878),
      west: at(-179.999, 10),
    })
    // A degree of the equator is 111,226.3 m on this sphere.
    for (const [unit, degree] of Object.entries({ meters: 111_226.3, km: 111.2263, feet: 364_915.7, miles: 69.1128 })) {
      await finds(
        where('home').inRadius((circle) => circle.origin(0, 0).radius(degree * 0.9999)[unit]),
        'a',
      )
      await finds(
        where('home').inCircle((circle) => circle.origin(0, 0).radius(degree * 1.0001)[unit]),
        'a b',
      )
    }
    await finds(
      where('home').inRadius((circle) => circle.longitude(179.999).latitude(10).radius(1).km),
      'east west',
    )
    await finds(
      where('home').inRadius((circle) => circle.origin(at(-180, 10).home).radius(0)),
      'east',
    )
    await finds(
      where('home').inRadius((circle) => circle.origin(-10, 85).radius(1_200).km),
      'north',
    )
    await finds(
      where('home').inRadius((circle) => circle.radius(30_000).km),
      'a b east north west',
    )
  })

  it('reaches into nested objects by path', async (t) => {
    const fields = {
      city: { type: 'string', path: '$.address.city' },
      since: { type: 'date', path: '$.address["moved in"]' },
      pets: { type: 'string[]', path: '$.pets[*].name' },
    }
    const a = { address: { city: 'Oslo', 'moved in': '2020-01-01' }, pets: [{ name: 'Rex' }, {}] }
    const { people, where } = await open(t, { a, b: { city: 'Oslo', address: null } }, { fields })
    await finds(where('city').eq('oslo').and('pets').contains('rex').and('since').before(new Date()), 'a')
    assert.deepEqual((await people.fetch('a')).address['moved in'], new Date('2020-01-01'))
    await assert.rejects(people.save({ address: { city: 5 } }), { code: 'invalid_entity', message: /"city"/ })
  })

  it('sorts, with entities that have no value last', async (t) => {
    const { people, where } = await open(t, {
      a: { age: 10, statement: 'b' },
      b: {},
      c: { age: 9, statement: 'C' },
      d: { age: 10, statement: 'A' },
    })
    await finds(people.search().sortAscending('age'), 'c a d b')
    await finds(people.search().sortDesc('age'), 'd a c b')
    await finds(people.search().sortBy('statement', 'desc'), 'c a d b')
    assert.deepEqual(await people.search().sortAsc('age').returnPageOfKeys(2, 5), ['person:d', 'person:b'])
    assert.equal((await people.search().return.min('age')).age, 9)
    assert.equal(await people.search().returnMaxId('age'), 'd')
    assert.equal(await where('age').not.gt(0).minKey('age'), null)
    assert.equal(await where('age').gt(10).returnFirst(), null)
    assert.deepEqual(await people.search().page(0, 0), [])
  })

  it('caps nothing, and finds matches at the far end of the order', async (t) => {
    const { people, where } = await open(
      t,
      numbered(10_300, (age) => ({ age, verified: age >= 9_000 })),
      {
        fields: { age: { type: 'number' }, verified: { type: 'boolean' } },
      },
    )
    assert.equal((await where('age').gte(1).allIds()).length, 10_299)
    assert.deepEqual(await people.search().sortBy('age').pageOfIds(10_298, 9), ['p10298', 'p10299'])
    assert.deepEqual(await where('verified').true().sortBy('age').pageOfIds(1, 2), ['p09001', 'p09002'])
  })

  it('returns large entities over several steps', async (t) => {
    const entities = numbered(4, (age) => ({ age, other: 'x'.repeat(600_000) }))
    const { people } = await open(t, entities)
    assert.deepEqual(
      (await people.search().sortDesc('age').all()).map(({ age }) => age),
      [3, 2, 1, 0],
    )
    assert.deepEqual(
      (await people.fetch(Object.keys(entities))).map(({ age }) => age),
      [0, 1, 2, 3],
    )
  })

  it('refuses a bad search, naming its cause', async (t) => {
    const { people, where } = await open(t)
    for (const [search, message] of [
      [where('nmae').eq('x'), /"nmae" is not a field.*Did you mean name/],
      [people.search().sortBy('toString'), /"toString" is not a field/],
      [people.search().sortBy('home'), /"home" cannot be sorted/],
      [people.search().sortBy('age', 'up'), /ASC or DESC/],
      [where('name').eq(undefined), /"name" must be a string/],
      [where('name').matches('x'), /"name" is a string/],
      [where('age').gt('old'), /"age" must be a number/],
      [where('age').gt(Number.NaN), /"age" must be a number/],
      [where('born').after(1_700_000_000), /"born" is ambiguous/],
      [where('statement').eq('x'), /"statement" is text/],
      [where('home').inRadius((circle) => circle.origin(0, 91)), /"home" is out of range/],
      [where('home').inRadius((circle) => circle.radius(-1)), /"home".*radius/],
    ]) {
      await assert.rejects(search.all(), { code: 'invalid_query', message })
    }
    await assert.rejects(people.search().page(-1, 5), { code: 'invalid_query', message: /offset/ })
    await assert.rejects(where('skills').containsOneOf(Array(1_001).fill('x')).all(), { code: 'too_large' })
    const nested = (levels) =>
      Array.from({ length: levels }).reduce(
        (search, _, n) => search[n % 2 ? 'or' : 'and']('age').eq(n),
        where('age').eq(0),
      )
    await finds(nested(32), '')
    await assert.rejects(nested(33).count(), { code: 'too_large' })
    await assert.rejects(where('statement').matches('x', { fuzzyMatching: true }).all(), { code: 'unsupported' })
    assert.throws(() => people.searchRaw('*'), { code: 'unsupported' })
  })
})
