import assert from 'node:assert/strict'
import { test } from 'node:test'
import { openFeedStore } from 'feedwire'
import { collect, followRow, postRow, undated, userRow } from '../support/feed-rows.mjs'
import { forEachFeedStore, numbered, refusal } from '../support/feed-stores.mjs'
import { createRandom } from '../support/random.mjs'

async function importIntoNewStore(rows) {
  const store = await openFeedStore('memory://')
  return store.import(rows).finally(() => store.close())
}

forEachFeedStore((setUp) => {
  test('users gives each user once, by id, and nobody from another store', async (t) => {
    const { open } = await setUp(t)
    // As a pattern, the first prefix would match the second.
    const [store, other] = [await open({ prefix: 'a*[b]?\\:' }), await open({ prefix: 'axby:' })]
    const ids = numbered('u', 230).sort()
    await store.import(ids.map((id) => userRow(id, { data: id })))
    await other.createUser({ id: 'stranger', handle: 'stranger' })
    await store.deleteUser(ids.pop())
    assert.deepEqual(await collect(store.users()), await store.getUsers(ids))
  })

  test('an export has what the methods wrote, without what is deleted or expired', async (t) => {
    const { store, pass } = await setUp(t)
    for (const id of ['eve', 'bob', 'ada']) await store.createUser({ id, handle: id }, 1)
    for (const pair of [
      ['ada', 'bob'],
      ['ada', 'eve'],
      ['eve', 'bob'],
      ['bob', 'ada'],
    ])
      await store.follow(...pair)
    for (const [id, authorId, ttl] of [
      ['a', 'ada', '1h'],
      ['b', 'bob'],
      ['e', 'eve'],
      ['x', 'ada', 20],
      ['y', 'ada'],
    ]) {
      await store.publish({ id, authorId, body: 'hello', ttl }, 1)
    }
    const { editedAt } = await store.updatePost('b', { data: [] })
    await Promise.all([store.deletePost('y'), store.deleteUser('eve'), pass(40)])

    const rows = undated(await collect(store.export()))
    const { expiresAt } = rows.at(-2)
    assert.ok(Math.abs(expiresAt - 3_600_000 - Date.now()) < 60_000)
    const own = [userRow('ada'), followRow('ada', 'bob'), postRow('a', 'ada', { expiresAt })]
    assert.deepEqual(rows, [
      own[0],
      userRow('bob'),
      followRow('bob', 'ada'),
      own[1],
      own[2],
      postRow('b', 'bob', { editedAt, data: [] }),
    ])
    assert.deepEqual(undated(await collect(store.export({ userId: 'ada' }))), own)
    for (const userId of ['eve', '']) await assert.rejects(collect(store.export({ userId })), refusal('user_not_found'))
  })

  test('a long timeline comes whole, although its posts share a time and are deleted behind the export', async (t) => {
    const { store } = await setUp(t, ['ada'])
    const posts = numbered('p', 30)
      .sort()
      .map((id) => postRow(id, 'ada', { data: 'x'.repeat(30_000) }))
    await store.import(posts)
    const found = []
    for await (const row of store.export()) {
      if (row.type !== 'post') continue
      found.push(row)
      await store.deletePost(row.id)
    }
    assert.deepEqual(found, posts)
  })

  test('an export leaves out what would not import: newcomers, and a handle that has changed hands', async (t) => {
    const { store } = await setUp(t)
    // The last lies in another batch than the first.
    const rows = numbered('u', 205)
      .sort()
      .map((id) => userRow(id))
    await store.import(rows)
    const [first, gone, last] = [rows[0].id, rows.at(-2).id, rows.at(-1).id]
    const exporting = store.export()
    await exporting.next()
    await store.updateUser(first, { handle: 'renamed' })
    await store.updateUser(last, { handle: first })
    await store.deleteUser(gone)
    await store.import([userRow('zed'), followRow('zed', first), followRow(first, 'zed'), postRow('p', 'zed')])
    assert.deepEqual(
      await collect(exporting),
      rows.slice(1).filter(({ id }) => id !== gone),
    )
  })

  test('an export beside writers imports, and holds all that existed throughout', async (t) => {
    const { store } = await setUp(t)
    const [members, visitors, handles] = [numbered('m', 8), numbered('v', 6), numbered('h', 12)]
    const lasting = [
      ...members.slice(1).map((id) => followRow(id, 'm0')),
      ...members.map((id) => postRow(`by-${id}`, id)),
    ]
    await store.import([...members.map((id) => userRow(id)), ...lasting])

    const { pick, int } = createRandom('export')
    const anyone = () => pick([...members, ...visitors])
    const changes = [
      () => store.createUser({ id: pick(visitors), handle: pick(handles) }),
      () => store.deleteUser(pick(visitors)),
      () => store.updateUser(anyone(), { handle: pick(handles) }),
      () => store.updateUser(anyone(), { handle: pick(handles) }),
      () => store.follow(anyone(), anyone()),
      () => store.publish({ id: int(20), authorId: anyone(), body: 'hello' }),
      () => store.deletePost(int(20)),
    ]
    let [made, isOver] = [0, false]
    async function write() {
      const expected = /^(user_exists|handle_taken|user_not_found|self_follow|post_exists)$/
      for (; !isOver; made++) await pick(changes)().catch(({ code }) => assert.match(code, expected))
    }
    async function exportRepeatedly() {
      for (let round = 0; round < 5 || made < 150; round++) {
        const rows = await collect(store.export())
        const { added, existing } = await importIntoNewStore(rows)
        assert.equal(added + existing, rows.length)
        assert.deepEqual(
          rows.slice(0, 8).map(({ id }) => id),
          members,
        )
        const found = new Set(rows.map((row) => JSON.stringify(row)))
        for (const row of lasting) assert.ok(found.has(JSON.stringify(row)), JSON.stringify(row))
      }
    }
    await Promise.all([write(), write(), write(), exportRepeatedly().finally(() => (isOver = true))])
  })
})
