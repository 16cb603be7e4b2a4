import assert from 'node:assert/strict'
import { it } from 'node:test'
import { openFeedStore } from 'feedwire'
import { readEvents } from '../support/feed-events.mjs'
import { forEachViewerStore, inboxOf, numbered, refusal, say, shown } from '../support/viewers.mjs'

const IN_2100 = 4_102_444_800_000

async function rowsOf(store, options) {
  const rows = []
  for await (const row of store.export(options)) rows.push(row)
  return rows
}

const sorted = (rows) => rows.map((row) => JSON.stringify(row)).sort()
const withoutUsers = (rows) => rows.filter(({ type }) => type !== 'user')

async function populate({ ann, ben, cat, dan, eve }) {
  await say(eve, 'p', { topics: ['Rust'], mentions: ['ann'], ttl: '1h' }, 1)
  await say(dan, 'r', { replyTo: 'p', data: { a: 1 } }, 3)
  await say(ann, 'deep', { replyTo: 'r' }, 2)
  await ann.edit('deep', { body: 'Edited' })
  await Promise.all([ann.react('r', '🎉', 4), ann.repost('p', 5), ben.react('p', 'like', 6), ben.follow('ann')])
  await Promise.all([cat.setPrivate(true), ann.followTopic('Go'), ann.mute('dan'), ann.mute('eve', { for: '1h' })])
  await Promise.all([ann.follow('cat', 7), ben.block('dan'), say(cat, 'secret')])
}

forEachViewerStore((setUp) => {
  it('carries all that viewers make to another store, with no events', async (t) => {
    const [from, to] = [await setUp(t), await setUp(t, { events: true })]
    await populate(from)
    const rows = withoutUsers(await rowsOf(from.store))
    assert.deepEqual(await to.store.import(rows), { added: rows.length, existing: 0, skipped: 0 })
    assert.deepEqual(await to.store.import(rows), { added: 0, existing: rows.length, skipped: 0 })
    assert.deepEqual(sorted(withoutUsers(await rowsOf(to.store))), sorted(rows))

    const seenIn = async ({ ann, ben, cat }) => {
      const views = [...(await ben.home()).items, await ann.post('r'), await ben.post('r'), await ben.post('secret')]
      const lists = [ann.muted(), ben.blocked(), cat.requests(), ben.topic('rust'), cat.replies('r')]
      return [views.map((view) => view && [view.id, view.counts, view.viewer]), await Promise.all(lists.map(shown))]
    }
    assert.deepEqual(await seenIn(to), await seenIn(from))
    for (const id of ['ann', 'cat', 'dan', 'eve']) assert.deepEqual(await inboxOf(to[id]), await inboxOf(from[id]))
    assert.equal((await readEvents(to.client, 5)).length, 5)
  })

  it('exports what one user wrote and did', async (t) => {
    const context = await setUp(t)
    await populate(context)
    const rows = withoutUsers(await rowsOf(context.store, { userId: 'ann' }))
    const { until } = rows.find((row) => row.otherId === 'eve')
    assert.ok(Math.abs(until - Date.now() - 3_600_000) < 600_000)
    const userId = 'ann'
    assert.deepEqual(
      sorted(rows),
      sorted([
        { type: 'post', ...(await context.store.getPost('deep')) },
        { type: 'reaction', userId, postId: 'r', kind: '🎉', createdAt: 4 },
        { type: 'repost', userId, postId: 'p', createdAt: 5 },
        { type: 'request', userId, otherId: 'cat', createdAt: 7 },
        { type: 'mute', userId, otherId: 'dan' },
        { type: 'mute', userId, otherId: 'eve', until },
        { type: 'topic', userId, topic: 'Go' },
      ]),
    )
  })

  it('carries spaces, audiences, hidden posts and suspensions, and shows them to nobody new', async (t) => {
    const [from, to] = [await setUp(t), await setUp(t)]
    const { store, ann, ben, cat, dan } = from
    await store.createSpace({ id: 'club', data: { name: 'Club' } })
    await store.createSpace({ id: 'park', isPrivate: false })
    await Promise.all([
      store.addMember('club', 'ann', { role: 'admin' }),
      store.addMember('club', 'ben'),
      ben.follow('cat'),
    ])
    await say(ben, 'inside', { audience: { space: 'club' } })
    await say(cat, 'near', { audience: 'followers' })
    for (const id of ['p', 'banned']) await say(ann, id)
    for (const [author, id] of [
      [ben, 'rude'],
      [dan, 'spam'],
    ])
      await say(author, id, { replyTo: 'p' })
    await Promise.all([
      say(ben, 'below', { replyTo: 'rude' }),
      dan.repost('p'),
      ann.react('inside'),
      ben.repost('banned'),
    ])
    await Promise.all([ann.setHidden('rude', true), store.setHidden('banned', true), store.setSuspended('dan', true)])
    await store.removeMember('club', 'ben')

    const rows = withoutUsers(await rowsOf(store))
    assert.deepEqual(await to.store.import(rows), { added: rows.length, existing: 0, skipped: 0 })
    assert.deepEqual(await to.store.import(rows), { added: 0, existing: rows.length, skipped: 0 })
    assert.deepEqual(sorted(withoutUsers(await rowsOf(to.store))), sorted(rows))
    const seenBy = async (viewer) => {
      const views = await viewer.getPosts(['inside', 'near', 'p', 'banned', 'rude', 'spam', 'below'])
      const spaces = (await viewer.spaces()).items
      return [spaces, views.map((view) => view && [view.audience, view.isHidden, view.counts])]
    }
    for (const id of ['ann', 'ben', 'cat', 'eve']) {
      assert.deepEqual([await seenBy(to[id]), await inboxOf(to[id])], [await seenBy(from[id]), await inboxOf(from[id])])
    }
    await assert.rejects(to.ann.setHidden('banned', false), refusal('forbidden'))
    await to.ann.setHidden('rude', false)

    const bad = [
      [{ type: 'space', id: 'park' }, 'space_exists'],
      [{ type: 'space', id: 'club', createdAt: 1 }, 'space_exists'],
      [{ type: 'member', userId: 'ann', spaceId: 'none' }, 'space_not_found'],
      [{ type: 'member', userId: 'ann', spaceId: 'club', role: 'owner' }, 'invalid_option'],
      [{ type: 'post', id: 'x', authorId: 'ann', body: 'Hello', audience: { space: 7 } }, 'space_not_found'],
    ]
    for (const [row, code] of bad) await assert.rejects(to.store.import([row]), refusal(code))
  })

  it('keeps the date of a follow, or that it has none', async (t) => {
    const { store, ann, dan } = await setUp(t)
    const follow = (followerId, date) => ({ type: 'follow', followerId, followeeId: 'ann', ...date })
    await store.import([follow('ben'), follow('cat', { createdAt: '1970-01-02' })])
    await dan.follow('ann', 7)
    const rows = [follow('ben'), follow('cat', { createdAt: 86_400_000 }), follow('dan', { createdAt: 7 })]
    assert.deepEqual(
      (await rowsOf(store)).filter(({ type }) => type === 'follow'),
      rows,
    )
    assert.deepEqual(withoutUsers(await rowsOf(store, { userId: 'cat' })), [rows[1]])
    assert.deepEqual(await shown(ann.followers('ann')), ['cat', 'dan', 'ben'])
  })

  it('exports lists that take several steps, each row once', async (t) => {
    const { store } = await setUp(t)
    const ids = numbered('r', 230)
    const rows = [
      { type: 'post', id: 'p', authorId: 'ben', body: 'Hello', createdAt: 1 },
      ...ids.map((id) => ({ type: 'post', id, authorId: 'ann', body: id, createdAt: 2, replyTo: 'p' })),
      ...ids.map((postId) => ({ type: 'reaction', userId: 'ann', postId, kind: 'like', createdAt: 3 })),
    ]
    await store.import(rows)
    assert.deepEqual(sorted(withoutUsers(await rowsOf(store))), sorted(rows))
  })

  it('leaves out of an export what needs a post or a user that came too late for it', async (t) => {
    const [{ store, ann, ben }, to] = [await setUp(t), await setUp(t)]
    await say(ann, 'p')
    await ann.mute('dan')
    const rows = []
    for await (const row of store.export()) {
      rows.push(row)
      if (row.id !== 'p') continue
      await store.createUser({ id: 'new', handle: 'new' })
      await say(ann, 'late')
      await say(ben, 'orphan', { replyTo: 'late' })
      await say(ben, 'r', { replyTo: 'p', topics: ['t'], mentions: ['new', 'cat'] })
      await ben.react('late')
    }
    assert.deepEqual(await to.store.import(withoutUsers(rows)), { added: 5, existing: 0, skipped: 0 })
    const { topics, mentions } = await to.store.getPost('r')
    assert.deepEqual([topics, mentions], [['t'], ['cat']])
  })

  it('skips what has expired with all that needs it, and stops at a bad row', async (t) => {
    const { store, ann } = await setUp(t)
    const post = { type: 'post', authorId: 'ben', body: 'Hello' }
    const { skippedRows, ...counts } = await store.import([
      { ...post, id: 'old', topics: ['t'], expiresAt: 1 },
      { ...post, id: 'r', replyTo: 'old' },
      { type: 'reaction', userId: 'ann', postId: 'old' },
      { type: 'mute', userId: 'ann', otherId: 'ben', until: new Date(1) },
      { ...post, id: 7, topics: ['t'], expiresAt: IN_2100 },
      { type: 'reaction', userId: 'ann', postId: 7, createdAt: '2030-01-31T12:00:00Z' },
      { type: 'block', userId: 'ann', otherId: 'cat' },
      { type: 'follow', followerId: 'cat', followeeId: 'ann' },
    ])
    assert.deepEqual(counts, { added: 3, existing: 0, skipped: 5 })
    assert.deepEqual(
      skippedRows.map(({ row, name, reason }) => `${row} ${name}: ${/expired|was skipped|blocked/.exec(reason)}`),
      [
        '1 post "old": expired',
        '2 post "r": was skipped',
        '3 reaction of "old" by "ann": was skipped',
        '4 mute of "ben" by "ann": expired',
        '8 follow of "ann" by "cat": blocked',
      ],
    )
    const [{ id, expiresAt, viewer }] = (await ann.topic('t')).items
    assert.deepEqual([id, expiresAt, viewer.reactions], ['7', IN_2100, ['like']])

    const bad = [
      [{ ...post, id: 'x', replyTo: 'later' }, 'post_not_found'],
      [{ type: 'reaction', userId: 'ann', postId: 'later' }, 'post_not_found'],
      [{ type: 'repost', userId: 'ann', postId: 'later' }, 'post_not_found'],
      [{ ...post, id: 'x', mentions: ['nobody'] }, 'user_not_found'],
      [{ type: 'block', userId: 'ann', otherId: 'nobody' }, 'user_not_found'],
      [{ type: 'block', userId: 'ann', otherId: 'ann' }, 'invalid_option'],
      [{ type: 'reaction', userId: 'ann', postId: 7, kind: 'x'.repeat(65) }, 'too_large'],
      [{ type: 'repost', userId: 'ann', postId: 7, kind: 'like' }, 'invalid_option'],
      [{ ...post, id: 'x', replyTo: 7, expiresAt: IN_2100 }, 'invalid_option'],
    ]
    for (const [row, code] of bad) await assert.rejects(store.import([row]), { ...refusal(code), message: /^Row 1/ })
  })
})

it("refuses a viewer's rows on Cassandra, or skips them if asked to", async (t) => {
  const store = await openFeedStore('memory+cassandra://')
  t.after(() => store.close())
  const post = { type: 'post', authorId: 'ann', body: 'Hello' }
  const rows = [
    { type: 'user', id: 'ann', handle: 'ann' },
    { type: 'private', userId: 'ann' },
    { ...post, id: 'p' },
    { ...post, id: 'r', replyTo: 'p' },
    { type: 'user', id: 'ben', handle: 'ben' },
    { ...post, id: 'open', authorId: 'ben' },
  ]
  await assert.rejects(store.import(rows), { ...refusal('unsupported'), message: /^Row 2.*skipUnsupported/ })
  const skipped = []
  const options = { skipUnsupported: true, onSkip: ({ name }) => skipped.push(name) }
  assert.deepEqual(await store.import(rows, options), { added: 2, existing: 1, skipped: 3 })
  assert.deepEqual([skipped, await store.getPost('p')], [['private "ann"', 'post "p"', 'post "r"'], null])
  await assert.rejects(store.import([{ type: 'private', userId: 'ben' }], options), { message: /all can read/ })
  assert.throws(() => store.as('ann'), refusal('unsupported'))
})
