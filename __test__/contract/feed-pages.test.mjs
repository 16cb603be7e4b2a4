import assert from 'node:assert/strict'
import { test } from 'node:test'
import { forEachFeedStoreAndMode } from '../support/feed-modes.mjs'
import { idsOf, numbered, refusal } from '../support/feed-stores.mjs'

/** Publishes `[id, authorId, createdAt]` rows. */
const publishAll = (store, rows) =>
  Promise.all(rows.map(([id, authorId, at]) => store.publish({ id, authorId, body: id }, at)))

forEachFeedStoreAndMode((setUp, strictTest) => {
  test("the home feed merges followees' posts, old ones too, and unfollow shows at once", async (t) => {
    const { store } = await setUp(t, ['me', 'ada', 'bob', 'eve'])
    await publishAll(store, [
      ['a1', 'ada', -1],
      ['b1', 'bob', 0],
      ['m1', 'me', 3],
      ['a2', 'ada', 4],
      ['e1', 'eve', 5],
    ])
    assert.deepEqual(await store.feed('me'), [])
    assert.deepEqual(idsOf(await store.feed('me', { includeOwn: true })), ['m1'])
    await store.follow('me', 'ada')
    await store.follow('me', 'bob')
    assert.deepEqual(idsOf(await store.feed('me')), ['a2', 'b1', 'a1'])
    assert.deepEqual(idsOf(await store.feed('me', { includeOwn: true })), ['a2', 'm1', 'b1', 'a1'])
    await store.unfollow('me', 'ada')
    assert.deepEqual(idsOf(await store.feed('me')), ['b1'])
  })

  test('ties in one millisecond go by the bytes of the id, across pages, in both directions', async (t) => {
    const authors = ['ada', 'bob', 'eve']
    const { store } = await setUp(t, ['me', ...authors])
    for (const author of authors) await store.follow('me', author)
    const tied = ['-', '.', '10', '9', ':', 'A', 'B', 'Z', '_', 'a', 'a-', 'aa', 'b', ...numbered('n', 20)]
      .sort()
      .reverse()
    const posts = await publishAll(store, [
      ['0', 'ada', 1_700_000_000_002],
      ...tied.map((id, n) => [id, authors[n % 3], 1_700_000_000_001]),
      ['z', 'ada', 1_700_000_000_000],
    ])
    for (const [read, all] of [
      [(page) => store.feed('me', page), posts],
      [(page) => store.postsByAuthor('ada', page), posts.filter((post) => post.authorId === 'ada')],
    ]) {
      for (const [n, post] of all.entries()) {
        assert.deepEqual(await read({ limit: 4, before: post }), all.slice(n + 1, n + 5))
        assert.deepEqual(await read({ limit: 4, after: post }), all.slice(Math.max(0, n - 4), n))
      }
    }
  })

  test('both cursors make a window, and a cursor needs no post', async (t) => {
    const { store } = await setUp(t, ['ada'])
    await publishAll(
      store,
      numbered('p', 8).map((id, n) => [id, 'ada', n]),
    )
    const window = { before: { createdAt: 6, id: 'p6' }, after: { createdAt: 1, id: 'z' } }
    assert.deepEqual(idsOf(await store.postsByAuthor('ada', window)), ['p5', 'p4', 'p3', 'p2'])
    assert.deepEqual(idsOf(await store.postsByAuthor('ada', { ...window, limit: 2 })), ['p3', 'p2'])
    assert.deepEqual(await store.postsByAuthor('ada', { before: window.after, after: window.before }), [])
    const fromQueryString = { createdAt: '2', id: 'p2' }
    assert.deepEqual(idsOf(await store.postsByAuthor('ada', { before: fromQueryString })), ['p1', 'p0'])
  })

  strictTest('limit defaults to 20, is honoured up to 1,000, and falls back to 20', async (t) => {
    const { store } = await setUp(t, ['me', 'ada'])
    await store.follow('me', 'ada')
    await publishAll(
      store,
      numbered('p', 1001).map((id, n) => [id, 'ada', n]),
    )
    const fallbacks = [undefined, null, 0, 0.5, -3, Number.NaN, -Infinity, 'many', {}].map((limit) => [limit, 20])
    for (const [limit, length] of [[1, 1], [2.9, 2], ['7', 7], [200, 200], [1000, 1000], ...fallbacks]) {
      assert.equal((await store.feed('me', { limit })).length, length, `limit ${limit}`)
      assert.equal((await store.postsByAuthor('ada', { limit })).length, length, `limit ${limit}`)
    }
    for (const limit of [1001, '5000', Infinity]) {
      await assert.rejects(store.feed('me', { limit }), { code: 'invalid_option', message: /at most 1,?000/ })
      await assert.rejects(store.postsByAuthor('ada', { limit }), { code: 'invalid_option' })
    }
  })

  test('a malformed cursor or a misspelt option is refused', async (t) => {
    const { store } = await setUp(t, ['ada'])
    const cursors = [
      'p1',
      5,
      {},
      { id: 'p' },
      { createdAt: 1 },
      { createdAt: Number.NaN, id: 'p' },
      { createdAt: 1, id: 2.5 },
      new Date(Number.NaN),
    ]
    for (const cursor of cursors) {
      await assert.rejects(store.feed('ada', { before: cursor }), { ...refusal('invalid_option'), message: /before/ })
      await assert.rejects(store.postsByAuthor('ada', { after: cursor }), { code: 'invalid_option', message: /after/ })
    }
    await assert.rejects(store.feed('ada', { limt: 5 }), { code: 'invalid_option', message: /limit/ })
    await assert.rejects(store.feed('ada', 5), refusal('invalid_option'))
  })

  strictTest('a page is full behind a long run of expired posts', async (t) => {
    const { store, pass } = await setUp(t, ['me', 'ada'])
    await store.follow('me', 'ada')
    const posts = await publishAll(
      store,
      numbered('p', 1203).map((id, n) => [id, 'ada', n]),
    )
    await Promise.all(posts.slice(3).map(({ id }) => store.expirePost(id, 1)))
    await pass(20)
    assert.deepEqual(idsOf(await store.feed('me')), ['p2', 'p1', 'p0'])
  })

  strictTest('followees are found behind many newer authors', async (t) => {
    const authors = numbered('u', 300)
    const { store } = await setUp(t, ['me', ...authors])
    const posts = await publishAll(
      store,
      authors.map((id, n) => [id, id, -n]),
    )
    const followed = posts.filter((_, n) => n < 2 || n >= 200)
    await Promise.all(followed.map(({ authorId }) => store.follow('me', authorId)))
    assert.deepEqual(await store.feed('me'), followed.slice(0, 20))
    assert.deepEqual(await store.feed('me', { before: followed[90] }), followed.slice(91))
  })
})
