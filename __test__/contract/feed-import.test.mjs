import assert from 'node:assert/strict'
import { test } from 'node:test'
import { openFeedStore } from 'feedwire'
import { collect, followRow, postRow, sampleRows, userRow } from '../support/feed-rows.mjs'
import { forEachFeedStore, idsOf, numbered, refusal } from '../support/feed-stores.mjs'

const LOOSE = { strict: false }
const counts = (added, existing = 0, skipped = 0) => ({ added, existing, skipped })

forEachFeedStore((setUp) => {
  test('what is imported is exported as it was, and a second run changes nothing', async (t) => {
    const { store } = await setUp(t, [], LOOSE)
    const rows = sampleRows()
    assert.deepEqual(await store.import(rows), counts(rows.length))
    assert.deepEqual(await store.import(store.export()), counts(0, rows.length))
    assert.deepEqual(await collect(store.export()), rows)
  })

  test('imported users, follows and posts are as any others', async (t) => {
    const { store } = await setUp(t)
    const authors = numbered('u', 6)
    const posts = numbered('p', 18).map((id, n) => postRow(id, authors[n % 6], { createdAt: (n * 7) % 18 }))
    await store.import([
      ...authors.map((id) => userRow(id)),
      ...posts,
      ...authors.slice(1).map((id) => followRow('u0', id)),
    ])
    const newestFirst = posts.toSorted((a, b) => b.createdAt - a.createdAt).map(({ type, ...post }) => post)
    assert.deepEqual(await store.feed('u0', { includeOwn: true }), newestFirst)
    assert.deepEqual(await store.feed('u0', { limit: 1 }), [newestFirst.find((post) => post.authorId !== 'u0')])
    assert.deepEqual(await store.getPosts(idsOf(newestFirst)), newestFirst)
    await assert.rejects(store.publish({ id: 'p1', authorId: 'u0', body: 'mine' }), refusal('post_exists'))
    await assert.rejects(store.createUser({ id: 'rival', handle: 'u1' }), refusal('handle_taken'))
    for (const id of authors.slice(1)) await store.deleteUser(id)
    assert.deepEqual(await store.import(posts.map((post) => ({ ...post, authorId: 'u0' }))), counts(15, 3))
  })

  test('what exists is left alone, also after a rename or an edit, and of two rows with one id the first counts', async (t) => {
    const { store } = await setUp(t, ['ada', 'bob'])
    const [ada, post] = [await store.getUser('ada'), await store.publish({ id: 'p', authorId: 'ada', body: 'mine' })]
    const rows = [
      ...[userRow('ada', { data: 1 }), userRow('eve'), userRow('eve', { handle: 'other' })],
      ...[followRow('ada', 'eve'), followRow('ada', 'eve')],
      ...[
        postRow('p', 'ada', { body: 'mine', createdAt: null }),
        postRow('q', 'eve'),
        postRow('q', 'eve', { body: 'x' }),
      ],
    ]
    assert.deepEqual(await store.import(rows), counts(3, 5))
    assert.deepEqual([await store.getUser('ada'), await store.getPost('p')], [ada, post])
    assert.deepEqual([(await store.getUser('eve')).handle, (await store.getPost('q')).body], ['eve', 'hello'])
  })

  test('ids may be numbers, and dates may be text, Dates or left out', async (t) => {
    const { store } = await setUp(t)
    const time = Date.UTC(2020, 0, 31)
    const dates = [
      time,
      `${time}`,
      new Date(time),
      '2020-01-31',
      ' 2020-01-31T01:00:00.000+01:00',
      '2020-01-31 00:00:00Z',
      '2020-01-31 00:00:00+00',
      '2020-01-30 19:00:00.000000-05',
    ]
    await store.import([
      { type: ' User', id: 7n, handle: 'Ada', createdAt: null },
      ...dates.map((date, id) => postRow(id, 7, { createdAt: date, editedAt: date, expiresAt: '' })),
      postRow('new', 7, { createdAt: undefined }),
    ])
    const [newest, ...posts] = await store.postsByAuthor('7')
    assert.deepEqual(
      posts.map(({ id, createdAt, editedAt }) => [id, createdAt, editedAt]).reverse(),
      dates.map((_, id) => [`${id}`, time, time]),
    )
    for (const { createdAt } of [newest, await store.getUserByHandle('ada')]) {
      assert.ok(Math.abs(createdAt - Date.now()) < 60_000)
    }
  })

  test('a doubtful number is taken as milliseconds when that is asked for', async (t) => {
    const { store } = await setUp(t)
    await store.import([userRow('ada', { createdAt: 1_551_441_600 })], { allowAnyDate: true })
    assert.equal((await store.getUser('ada')).createdAt, 1_551_441_600)
  })

  test('a post keeps its expiry, and one that has expired is skipped', async (t) => {
    const { store, pass } = await setUp(t, ['ada'])
    // A loaded machine may let the post lapse before it is stored, so its life grows until it does not.
    for (let ttl = 100, added = 0; added === 0; ttl *= 2) {
      const { createdAt: now } = await store.createUser({ id: `clock${ttl}`, handle: `clock${ttl}` })
      const { skippedRows, ...result } = await store.import([
        postRow('old', 'ada', { expiresAt: now - 1 }),
        postRow('p', 'ada', { expiresAt: now + ttl }),
      ])
      added = result.added
      assert.deepEqual(result, counts(added, 0, 2 - added))
      assert.deepEqual(skippedRows[0], { row: 1, name: 'post "old"', reason: 'It has expired.' })
      assert.ok(ttl < 20_000)
      await pass(ttl + 20)
    }
    assert.deepEqual([await store.getPosts(['old', 'p']), await store.postsByAuthor('ada')], [[null, null], []])
  })

  test('a bad row is named by its number, and all before it and nothing after it is stored', async (t) => {
    const { store } = await setUp(t, ['ada'])
    await store.import([
      userRow('eve', { createdAt: '2019-03-01' }),
      postRow('taken', 'eve', { createdAt: '2019-03-01' }),
    ])
    const dated = (createdAt) => postRow('p', 'ada', { createdAt })
    const cases = [
      [userRow('a b'), 'invalid_id', /strict: false/],
      [userRow('bob', { handle: 'ADA' }), 'handle_taken', /"ada"/],
      [userRow('bob', { handle: 'before2' }), 'handle_taken', /"before2"/],
      [userRow('bob', { data: { n: 1n } }), 'invalid_message', /user's data/],
      [userRow('bob', { created_at: 5 }), 'invalid_option', /created_at/],
      [followRow('ada', 'ghost'), 'user_not_found', /"ghost"/],
      [followRow('ada', 'ada'), 'self_follow', /themselves/],
      [followRow('ada', 1.5), 'invalid_id', /followeeId/],
      [postRow('p', 'ghost'), 'user_not_found', /"ghost"/],
      [postRow(undefined, 'ada'), 'invalid_id', /no id/],
      [postRow('p', 'ada', { body: 'x'.repeat(281) }), 'invalid_body', /maxBodyLength/],
      [postRow('p', 'ada', { data: 'x'.repeat(65_535) }), 'too_large', /65536/],
      [postRow('p', 'ada', { createdAt: '01/02/2024' }), 'invalid_option', /createdAt.*"01\/02\/2024"/],
      [postRow('p', 'ada', { expiresAt: '2030-01-31T12:00' }), 'invalid_option', /expiresAt.*zone/],
      [userRow('ada', { handle: 'stranger' }), 'user_exists', /"ada" belongs to another user/],
      [userRow('eve', { handle: 'stranger', createdAt: '2019-03-01' }), 'user_exists', /another user/],
      [postRow('taken', 'ada', { createdAt: '2019-03-01' }), 'post_exists', /another post, by "eve"/],
      [postRow('taken', 'eve'), 'post_exists', /another post/],
      [postRow(2 ** 60, 'ada'), 'invalid_id', /id is a number past 2\^53/],
      ...[1_551_441_600, '1551441600.5', 946_684_800].map((time) => [dated(time), 'invalid_option', /Unix seconds/]),
      ...[20_190_301, '20190301', '20190301120000'].map((time) => [dated(time), 'invalid_option', /its dashes/]),
      [dated(1_551_441_600_000_000), 'invalid_option', /microseconds/],
      [dated('31-01-20'), 'invalid_option', /ISO 8601.*"31-01-20"/],
      [{ type: 'poll' }, 'invalid_option', /"poll"/],
      [{ id: 'bob' }, 'invalid_option', /type/],
      [null, 'invalid_option', /object/],
      ['{"type":"user"}', 'invalid_option', /object/],
    ]
    for (const [n, [bad, code, cause]] of cases.entries()) {
      const [make, read] = bad?.type === 'post' ? [(id) => postRow(id, 'ada'), 'getPosts'] : [userRow, 'getUsers']
      const ids = [`before${n}`, `after${n}`]
      const error = await store.import([make(ids[0]), bad, make(ids[1])]).catch((thrown) => thrown)
      assert.deepEqual([error.name, error.code, error.row], ['StoreError', code, 2], error.message)
      assert.match(error.message, /^Row 2: /)
      assert.match(error.message, cause)
      assert.deepEqual((await store[read](ids)).map(Boolean), [true, false], error.message)
    }
  })
})

// These depend on no back end, and need several batches.
test('a broken run is finished by running it again, and reports its progress', async (t) => {
  const store = await openFeedStore('memory://')
  t.after(() => store.close())
  const rows = [userRow('ada'), ...numbered('p', 3499).map((id) => postRow(id, 'ada'))]
  const reports = []
  const onProgress = (progress) => reports.push(progress)
  await assert.rejects(store.import(rows.with(2200, postRow('p', 'ghost')), { onProgress }), { row: 2201 })
  assert.deepEqual(reports, [counts(1000), counts(2000), counts(2200)])

  const broken = new Error('The source broke.')
  async function* cutShort() {
    yield* rows.slice(0, 3100)
    throw broken
  }
  await assert.rejects(store.import(cutShort()), (error) => error === broken)
  assert.deepEqual(await store.import(rows.values()), counts(400, 3100))
})

test('an import reads only a little ahead, and lets go of its source when it stops', async (t) => {
  const store = await openFeedStore('memory://')
  t.after(() => store.close())
  let [read, isClosed] = [0, false]
  function* endless() {
    try {
      yield userRow('ada')
      for (;;) yield postRow(++read, 'ada', { data: 'x'.repeat(50_000) })
    } finally {
      isClosed = true
    }
  }
  const enough = new Error('Enough.')
  await assert.rejects(
    store.import(endless(), { onProgress: () => Promise.reject(enough) }),
    (error) => error === enough,
  )
  assert.ok(isClosed && read <= 40, `${read} rows were read`)
})

test('bad arguments and a closed store are refused', async () => {
  const store = await openFeedStore('memory://')
  for (const args of [[], ['rows.jsonl'], [userRow('ada')], [[], { onProgress: 1 }], [[], { skipUnsuported: true }]]) {
    await assert.rejects(store.import(...args), refusal('invalid_option'))
  }
  for (const options of ['ada', { user: 'ada' }, { userId: undefined }, { userId: null }]) {
    await assert.rejects(collect(store.export(options)), refusal('invalid_option'))
  }
  assert.deepEqual([await store.import([]), await collect(store.export())], [counts(0), []])
  await store.close()
  for (const call of [() => store.import([]), () => collect(store.export()), () => collect(store.users())]) {
    await assert.rejects(call, refusal('client_closed'))
  }
})
