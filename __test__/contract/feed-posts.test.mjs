import assert from 'node:assert/strict'
import { test } from 'node:test'
import { forEachFeedStoreAndMode } from '../support/feed-modes.mjs'
import { idsOf, numbered, refusal } from '../support/feed-stores.mjs'

const hello = { authorId: 'ada', body: 'hello' }
const nested = (depth) => JSON.parse(`${'['.repeat(depth)}${']'.repeat(depth)}`)

forEachFeedStoreAndMode((setUp, strictTest) => {
  test('a post comes back as it was published, and can be deleted', async (t) => {
    const { store } = await setUp(t, ['ada'])
    const post = { id: 'p1', authorId: 'ada', body: 'n°1 "✉️"\0\n😀', createdAt: 253_402_300_799_999 }
    assert.deepEqual(
      await store.publish({ id: ' p1', authorId: 'ada ', body: ` ${post.body}\n` }, post.createdAt),
      post,
    )
    assert.deepEqual(await store.getPost('p1 '), post)
    assert.deepEqual(await store.postsByAuthor('ada'), [post])
    assert.equal(await store.deletePost('p1'), true)
    assert.equal(await store.deletePost('p1'), false)
    assert.equal(await store.getPost('p1'), null)
    assert.deepEqual(await store.postsByAuthor('ada'), [])
  })

  test('default ids are ULIDs that keep the order of calls within a millisecond', async (t) => {
    const { store } = await setUp(t, ['ada'])
    const ids = []
    for (let n = 0; n < 50; n++) ids.unshift((await store.publish(hello, 5)).id)
    for (const id of ids) assert.match(id, /^[0-9A-HJKMNP-TV-Z]{26}$/)
    assert.deepEqual(idsOf(await store.postsByAuthor('ada', { limit: 50 })), ids)
    assert.ok(Math.abs((await store.publish(hello)).createdAt - Date.now()) < 60_000)
  })

  test('an id belongs to one post, even among racing authors', async (t) => {
    const authors = numbered('u', 30)
    const { store } = await setUp(t, authors)
    const publishAll = () =>
      Promise.allSettled(authors.map((authorId) => store.publish({ ...hello, id: 'p', authorId })))
    const results = [...(await publishAll()), ...(await publishAll())]
    assert.equal(results.filter((result) => result.reason?.code === 'post_exists').length, 59)
    const timelines = await Promise.all(authors.map((id) => store.postsByAuthor(id)))
    assert.deepEqual(timelines.flat(), [await store.getPost('p')])
  })

  strictTest('a malformed post id is refused, or names no post', async (t) => {
    const { store } = await setUp(t, ['ada'])
    for (const id of ['', 'a b', 'x'.repeat(65), 7.5, 2 ** 53, {}]) {
      await assert.rejects(store.publish({ ...hello, id }), refusal('invalid_id'))
      assert.equal(await store.getPost(id), null)
      assert.equal(await store.deletePost(id), false)
      assert.equal(await store.expirePost(id, '1s'), false)
    }
    assert.deepEqual(await store.postsByAuthor('ada'), [])
  })

  test('a body is trimmed and measured as JavaScript does it', async (t) => {
    const { store, open } = await setUp(t, ['ada'])
    for (const body of ['', ' \n\u00a0\ufeff', 'x'.repeat(281), `${'😀'.repeat(280)}x`, 5, null, undefined, ['a']]) {
      await assert.rejects(store.publish({ ...hello, body }), refusal('invalid_body'))
    }
    await assert.rejects(store.publish(), refusal('invalid_body'))
    for (const body of [` ${'é'.repeat(280)} `, '😀'.repeat(280), '\u0085']) {
      assert.equal((await store.publish({ ...hello, body })).body, body.trim())
    }
    const terse = await open({ maxBodyLength: 4 })
    await assert.rejects(terse.publish(hello), { code: 'invalid_body', message: /4/ })
  })

  test('text cut in the middle of an emoji is stored with U+FFFD', async (t) => {
    const { store } = await setUp(t, ['ada'])
    const cut = 'a😀'.slice(0, 2)
    const post = await store.publish({ ...hello, body: cut, data: { [cut]: [cut, '\\ud83d', `\\${cut[1]}`] } })
    assert.equal(post.body, 'a\ufffd')
    assert.deepEqual(post.data, { 'a\ufffd': ['a\ufffd', '\\ud83d', '\\\ufffd'] })
    assert.deepEqual(await store.getPost(post.id), post)
  })

  test('data is any JSON, and absent only when none was given', async (t) => {
    const { store } = await setUp(t, ['ada'])
    const tricky = JSON.parse('{"z":[],"a":{},"__proto__":{"x":1},"n":[0.1,1e300,9007199254740991]}')
    for (const data of [null, false, 0, '', [], {}, tricky, nested(128), 'x'.repeat(65_534), ['['.repeat(200)]]) {
      const post = await store.publish({ ...hello, data })
      assert.deepEqual(post.data, data)
      assert.deepEqual(await store.getPost(post.id), post)
      assert.deepEqual(await store.postsByAuthor('ada', { limit: 1 }), [post])
    }
    assert.equal('data' in (await store.publish({ ...hello, data: undefined })), false)
  })

  strictTest('data that is too large, too deep or not JSON is refused', async (t) => {
    const { store } = await setUp(t, ['ada'])
    const cycle = {}
    cycle.self = cycle
    for (const data of ['x'.repeat(65_535), 'é'.repeat(33_000), nested(129), nested(100_000)]) {
      await assert.rejects(store.publish({ ...hello, data }), refusal('too_large'))
    }
    for (const data of [cycle, { n: 1n }, { n: Number.NaN }, () => {}, Symbol('s'), new Set(['a'])]) {
      await assert.rejects(store.publish({ ...hello, data }), refusal('invalid_message'))
    }
    assert.deepEqual(await store.postsByAuthor('ada'), [])
  })

  strictTest('a bad time or ttl is refused', async (t) => {
    const { store } = await setUp(t, ['ada'])
    for (const now of [Number.NaN, Infinity, 1e16, 'today', {}]) {
      await assert.rejects(store.publish(hello, now), { code: 'invalid_option', message: /now/ })
      await assert.rejects(store.createUser({ id: 'bob', handle: 'bob' }, now), { code: 'invalid_option' })
    }
    await assert.rejects(store.publish(hello, 1_700_000_000), { code: 'invalid_option', message: /Unix seconds/ })
    await assert.rejects(store.publish(hello, 1.7e15), { code: 'invalid_option', message: /microseconds/ })
    await assert.rejects(store.createUser({ id: 'bob', handle: 'bob' }, 1_700_000_000), /Unix seconds/)
    for (const ttl of [0, -1, 0.5, Number.NaN, Infinity, 1e300, '1M', 'soon', true]) {
      await assert.rejects(store.publish({ ...hello, ttl }), { code: 'invalid_option', message: /ttl/ })
    }
    assert.deepEqual(await store.postsByAuthor('ada'), [])
  })

  test('expirePost gives false, and changes nothing, for a missing post or a bad ttl', async (t) => {
    const { store, pass } = await setUp(t, ['ada'])
    const post = await store.publish(hello)
    assert.equal(await store.expirePost('ghost', '1s'), false)
    for (const ttl of ['soon', undefined, Number.NaN]) {
      await assert.rejects(store.expirePost(post.id, ttl), refusal('invalid_option'))
    }
    await pass(10)
    assert.deepEqual(await store.getPost(post.id), post)
  })

  test('expirePost removes a post whose time has passed', async (t) => {
    const { store } = await setUp(t, ['ada'])
    for (const ttl of [0, -5, 0.9, '0s', '-1s']) {
      const { id } = await store.publish(hello)
      assert.equal(await store.expirePost(id, ttl), true)
      assert.deepEqual([await store.getPost(id), await store.postsByAuthor('ada')], [null, []])
      assert.equal(await store.expirePost(id, ttl), false)
    }
  })

  test('an expired post is gone from everywhere, and pages stay full', async (t) => {
    const { store, pass } = await setUp(t, ['ada', 'bob'])
    await store.follow('bob', 'ada')
    await store.publish({ ...hello, id: 'forever' }, 1)
    await store.publish({ ...hello, id: 'lasting', ttl: '1h' }, 2)
    await store.publish({ ...hello, id: 'shortened', ttl: '1h' }, 3)
    await store.publish({ ...hello, id: 'expired' }, 4)
    await store.publish({ ...hello, id: 'brief', ttl: 20 }, 5)
    assert.equal(await store.expirePost('shortened', '20ms'), true)
    assert.equal(await store.expirePost('expired', 20), true)
    await pass(40)
    assert.deepEqual(idsOf(await store.feed('bob', { limit: 2 })), ['lasting', 'forever'])
    assert.deepEqual(idsOf(await store.postsByAuthor('ada')), ['lasting', 'forever'])
    for (const id of ['shortened', 'expired', 'brief']) {
      assert.equal(await store.getPost(id), null)
      assert.equal(await store.expirePost(id, '1h'), false)
      assert.equal(await store.deletePost(id), false)
    }
  })

  test('expirePost can lengthen a life', async (t) => {
    const { store, pass } = await setUp(t, ['ada'])
    // A loaded machine may let the post lapse before the second call, so the first life grows until it does not.
    for (let ttl = 50; ; ttl *= 2) {
      const post = await store.publish({ ...hello, ttl })
      if (!(await store.expirePost(post.id, '1h')) && ttl < 5000) continue
      await pass(ttl + 20)
      assert.deepEqual(await store.getPost(post.id), post)
      return
    }
  })

  test("an id reused by another author never shows under the old one's name", async (t) => {
    const heirs = numbered('u', 24)
    const { store, pass } = await setUp(t, ['ada', 'fan', ...heirs])
    await store.follow('fan', 'ada')
    await Promise.all(heirs.map((id) => store.publish({ ...hello, id, data: { old: true }, ttl: 20 }, 9)))
    await pass(40)
    const posts = await Promise.all(heirs.map((id) => store.publish({ id, authorId: id, body: 'mine' }, 9)))
    assert.deepEqual(await store.feed('fan'), [])
    assert.deepEqual(await store.postsByAuthor('ada'), [])
    await store.deleteUser('ada')
    assert.deepEqual(await Promise.all(heirs.map((id) => store.getPost(id))), posts)
  })

  test("deleting a user spares another author's post under an id that was once theirs", async (t) => {
    const { store, pass } = await setUp(t, ['ada', 'bob'])
    await store.publish({ ...hello, id: 'p', ttl: 20 })
    await pass(40)
    const post = await store.publish({ ...hello, id: 'p', authorId: 'bob' })
    await store.deleteUser('ada')
    assert.deepEqual(await store.getPost('p'), post)
  })

  test('an id reused by its author shows once, at its new time, and does not expire', async (t) => {
    const { store, pass } = await setUp(t, ['ada'])
    await store.publish({ ...hello, id: 'p', ttl: 20 }, 9)
    await store.publish({ ...hello, id: 'q' }, 5)
    await pass(40)
    await store.publish({ ...hello, id: 'p' }, 1)
    await pass(40)
    assert.deepEqual(idsOf(await store.postsByAuthor('ada')), ['q', 'p'])
  })
})
