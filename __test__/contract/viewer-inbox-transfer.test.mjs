import assert from 'node:assert/strict'
import { it } from 'node:test'
import { allPages, forEachViewerStore, inboxOf, numbered, refusal, say } from '../support/viewers.mjs'

const USERS = ['ann', 'ben', 'cat', 'dan', 'eve']

async function rowsOf(store) {
  const rows = []
  for await (const row of store.export()) if (!(row.type === 'user' && USERS.includes(row.id))) rows.push(row)
  return rows
}

const sorted = (rows) => rows.map((row) => JSON.stringify(row)).sort()

/** All but what a move does not keep: the ids, and here the users' own dates. */
async function everyInbox({ store }) {
  const read = async (viewer) => [await viewer.unreadCount(), await allPages((page) => viewer.notifications(page), 2)]
  const inboxes = await Promise.all(USERS.map((id) => read(store.as(id))))
  return JSON.stringify(inboxes, (_, value) => value?.handle ?? (value?.actors ? { ...value, id: null } : value))
}

forEachViewerStore((setUp) => {
  async function move(t, from) {
    const [to, rows] = [await setUp(t), await rowsOf(from.store)]
    assert.equal((await to.store.import(rows)).added, rows.length)
    assert.equal((await to.store.import(rows)).existing, rows.length)
    assert.deepEqual(sorted(await rowsOf(to.store)), sorted(rows))
    assert.equal(await everyInbox(to), await everyInbox(from))
    return to
  }

  it('moves every inbox with its order and its read marks, and goes on from there', async (t) => {
    const from = await setUp(t)
    const { store, ann, ben, cat, dan, eve } = from
    for (const id of ['p', 'q']) await say(ann, id)
    await Promise.all([ben.react('p'), cat.react('p', 'wow'), dan.react('q'), ben.follow('ann'), eve.setPrivate(true)])
    await ann.markRead()
    await Promise.all([ben.repost('p'), dan.unreact('q'), ann.follow('eve'), cat.follow('eve')])
    await eve.accept('ann')
    await say(cat, 'r', { replyTo: 'p', mentions: ['dan'] })
    await say(dan, 'hidden', { mentions: ['ann'] })
    await dan.setPrivate(true)
    await store.notify('ann', { type: 'pick', groupBy: 'g', key: 'k', actorId: 'ben', postId: 'r', data: { n: 1 } })
    await store.notify('ben', { type: 'news' })
    await ann.setNotifications({ follow: false })

    const to = await move(t, from)
    const before = await inboxOf(to.ann)
    assert.equal(before.length, 6)
    await to.store.notify('ann', { type: 'pick', key: 'k' })
    await Promise.all([to.dan.react('q'), to.cat.follow('ann'), to.dan.setPrivate(false)])
    await to.store.notify('ann', { type: 'pick', groupBy: 'g', actorId: 'cat', postId: 'r' })
    const added = (await inboxOf(to.ann)).filter((line) => !before.includes(line))
    assert.deepEqual(added, ['pick* r cat,ben', 'mention* hidden dan', 'reaction q dan'])
    for (const id of USERS) await to.store.deleteUser(id)
    assert.deepEqual(await to.keys(), [])
  })

  it('moves a group with more actors than a row has', async (t) => {
    const from = await setUp(t)
    const fans = await from.join(numbered('u', 210))
    await say(from.ann, 'p')
    await Promise.all(fans.map((fan) => fan.react('p')))
    await fans[0].unreact('p')
    const [group] = (await (await move(t, from)).ann.notifications()).items
    assert.equal(group.actorCount, 209)
  })

  it("takes an application's rows, and refuses or skips those that cannot stand", async (t) => {
    const { store, ann, ben } = await setUp(t)
    await say(ann, 'p')
    const row = { type: 'notification', userId: 'ann', at: '2020-01-31', actors: [{ id: 'ben' }, { id: 'cat' }] }
    const liked = { ...row, notificationType: 'reaction', postId: 'p' }
    const counts = await store.import([
      { ...row, notificationType: 'wave', group: 'g', at: new Date('2021-01-01'), isUnread: true },
      liked,
      { ...liked, userId: 'dan' },
      { ...liked, notificationType: 'repost', at: '2999-01-01' },
    ])
    assert.deepEqual([counts.added, counts.skipped], [2, 2])
    await ben.follow('ann')
    assert.deepEqual(await inboxOf(ann), ['follow* ben', 'wave* ben,cat', 'reaction p ben,cat'])

    const bad = [
      [{ ...liked, postId: undefined }, 'invalid_option'],
      [{ ...liked, data: 1 }, 'invalid_option'],
      [{ ...liked, notificationType: 'mention' }, 'invalid_option'],
      [{ ...liked, actors: [{ id: 'ann' }] }, 'invalid_option'],
      [{ ...liked, actors: [{ id: 'nobody' }] }, 'user_not_found'],
      [{ ...liked, postId: 'none' }, 'post_not_found'],
    ]
    for (const [given, code] of bad) await assert.rejects(store.import([given]), refusal(code))
  })
})
