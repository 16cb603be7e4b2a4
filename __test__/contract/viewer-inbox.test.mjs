import assert from 'node:assert/strict'
import { it } from 'node:test'
import { forEachViewerStore, inboxOf, numbered, refusal, say } from '../support/viewers.mjs'

const firstOf = async (viewer) => (await viewer.notifications()).items[0]

forEachViewerStore((setUp) => {
  it("puts the application's own notifications in the list, the badge and live", async (t) => {
    const { store, ann, ben, cat } = await setUp(t, { events: true })
    await ben.follow('ann')
    const live = ann.live()
    await live.ready()
    await store.notify(['ann', 'cat', 'ann'], { type: 'badge', data: { level: [] } })
    const { id, at, ...fields } = await firstOf(ann)
    assert.deepEqual(fields, { type: 'badge', actors: [], actorCount: 0, data: { level: [] }, isUnread: true })
    assert.equal((await live.next()).value.unread, 2)
    await store.notify('ann', { type: 'badge' })
    assert.deepEqual([await inboxOf(ann), await inboxOf(cat)], [['badge* ', 'badge* ', 'follow* ben'], ['badge* ']])
  })

  it('drops the data that came with an actor who is then blocked', async (t) => {
    const { store, ann } = await setUp(t)
    for (const actorId of ['ben', 'cat'])
      await store.notify('ann', { type: 'note', groupBy: 'g', actorId, data: actorId })
    await ann.block('cat')
    const { actors, data } = await firstOf(ann)
    assert.deepEqual([actors.map(({ id }) => id), data], [['ben'], undefined])
  })

  it('hides the data that came with an actor while they are suspended', async (t) => {
    const { store, ann } = await setUp(t)
    for (const actorId of ['ben', 'cat'])
      await store.notify('ann', { type: 'note', groupBy: 'g', actorId, data: actorId })
    for (const [user, isSuspended, expected] of [
      ['cat', true, undefined],
      ['cat', false, 'cat'],
      ['ben', true, 'cat'],
    ]) {
      await store.setSuspended(user, isSuspended)
      assert.equal((await firstOf(ann)).data, expected)
    }
  })

  it('adds nothing for the repeat of a key, which holds for one user and one type', async (t) => {
    const { store, ann, ben } = await setUp(t)
    await Promise.all([1, 2].map(() => store.notify('ann', { type: 'shipped', key: 7, data: 'first' })))
    await ann.markRead()
    await store.notify(['ann', 'ben'], { type: 'shipped', key: '7', data: 'second' })
    await store.notify('ann', { type: 'arrived', key: 7 })
    assert.deepEqual([await inboxOf(ann), await inboxOf(ben)], [['arrived* ', 'shipped '], ['shipped* ']])
    assert.equal((await ann.notifications()).items[1].data, 'first')
  })

  it('groups by type and groupBy, with all the actors and the latest post and data', async (t) => {
    const { store, ann, ben, cat, dan } = await setUp(t)
    for (const author of [ben, cat, dan, ben]) {
      const { id } = await author.publish({ body: author.id })
      await ann.markRead()
      await store.notify('ann', { type: 'club', groupBy: 'chess', actorId: author.id, postId: id, data: author.id })
    }
    const { post, actors, actorCount, data, isUnread } = await firstOf(ann)
    assert.deepEqual(
      [post.body, post.author.id, actors.map(({ id }) => id), actorCount, data, isUnread],
      ['ben', 'ben', ['ben', 'dan', 'cat'], 3, 'ben', true],
    )
    await store.notify('ann', { type: 'club', groupBy: 'go' })
    await store.notify('ann', { type: 'team', groupBy: 'chess' })
    assert.equal((await inboxOf(ann)).length, 3)
  })

  it('applies blocks, mutes and visibility to them, when they are sent and when they are read', async (t) => {
    const { store, ann, ben, cat, dan, eve } = await setUp(t)
    const everyone = ['ann', 'ben', 'cat', 'dan']
    await Promise.all([ann.block('dan'), ben.mute('dan')])
    await store.notify(everyone, { type: 'wave', actorId: 'dan' })
    await Promise.all([ann.unblock('dan'), ben.unmute('dan')])
    assert.deepEqual(await Promise.all([ann, ben, cat, dan].map(inboxOf)), [[], [], ['wave* dan'], []])
    await dan.block('cat')
    assert.deepEqual(await inboxOf(cat), [])

    await Promise.all([store.follow('ann', 'eve'), store.follow('ben', 'eve'), eve.setPrivate(true)])
    await say(eve, 'p')
    await store.notify(everyone, { type: 'pick', postId: 'p' })
    await Promise.all([store.follow('cat', 'eve'), eve.removeFollower('ben')])
    assert.deepEqual(await Promise.all([ann, ben, cat].map(inboxOf)), [['pick* p '], [], []])
    await eve.delete('p')
    await say(eve, 'p', {}, 1)
    assert.deepEqual(await inboxOf(ann), [])
  })

  it('keeps a group that needs no actor when its actors go, and leaves nothing of a deleted user', async (t) => {
    const { store, ann, keys } = await setUp(t)
    await store.notify('ann', { type: 'news', groupBy: 'g', key: 'k' })
    await store.notify('ann', { type: 'news', groupBy: 'g', actorId: 'ben' })
    await store.notify('ann', { type: 'wave', actorId: 'ben', data: 1 })
    await ann.setNotifications({ reply: false })
    await store.deleteUser('ben')
    assert.deepEqual(await inboxOf(ann), ['news* '])
    for (const id of ['ann', 'cat', 'dan', 'eve']) await store.deleteUser(id)
    assert.deepEqual(await keys(), [])
  })

  it('refuses a bad notification, and sends it to nobody', async (t) => {
    const { store, ann } = await setUp(t)
    const bad = [
      ['ann', undefined, 'invalid_option'],
      ['ann', { type: 'reply' }, 'invalid_option'],
      ['ann', { type: 'x', title: 'Hello' }, 'invalid_option'],
      ['ann', { type: 'x', key: {} }, 'invalid_option'],
      ['ann', { type: 'x'.repeat(65) }, 'too_large'],
      ['ann', { type: 'x', data: 'x'.repeat(70_000) }, 'too_large'],
      ['ann', { type: 'x', actorId: 'nobody' }, 'user_not_found'],
      ['ann', { type: 'x', postId: 'none' }, 'post_not_found'],
      [['ann', 'nobody'], { type: 'x' }, 'user_not_found'],
      [['ann', ...numbered('u', 1000)], { type: 'x' }, 'too_large'],
    ]
    for (const [users, notification, code] of bad)
      await assert.rejects(store.notify(users, notification), refusal(code))
    assert.deepEqual(await inboxOf(ann), [])
  })

  it('marks groups as read by their ids', async (t) => {
    const { ann, ben, cat, dan } = await setUp(t)
    for (const author of [ben, cat, dan]) await say(author, author.id, { mentions: ['ann'] })
    const [{ id: first }, , { id: last }] = (await ann.notifications()).items
    assert.deepEqual([await ben.markRead({ ids: [first] }), await ann.markRead({ ids: [] })], [0, 3])
    assert.equal(await ann.markRead({ ids: [first, last, first, 'unknown'] }), 1)
    assert.deepEqual(await inboxOf(ann), ['mention dan dan', 'mention* cat cat', 'mention ben ben'])
    for (const which of [{}, { ids: first }, { ids: [first], all: true }]) {
      await assert.rejects(ann.markRead(which), refusal('invalid_option'))
    }
    await assert.rejects(ann.markRead({ ids: numbered('n', 1001) }), refusal('too_large'))
  })

  it('makes no notification of a type that is switched off', async (t) => {
    const { store, ann, ben, cat, dan, visitor } = await setUp(t)
    const allOn = await ann.notificationSettings()
    assert.deepEqual([Object.keys(allOn).length, new Set(Object.values(allOn))], [7, new Set([true])])
    await say(ann, 'p')
    await ann.setNotifications({ reaction: false, mention: false })
    await ann.setNotifications({ promo: false, reply: true })
    assert.deepEqual(await ann.notificationSettings(), { ...allOn, reaction: false, mention: false, promo: false })
    for (const other of [ben, cat, dan])
      await Promise.all([other.react('p'), say(other, other.id, { mentions: ['ann'] })])
    await store.notify('ann', { type: 'promo' })
    await ben.repost('p')
    await ann.setNotifications({ reaction: true, mention: true, promo: true })
    await say(cat, 'again', { mentions: ['ann'] })
    assert.deepEqual(await inboxOf(ann), ['mention* again cat', 'repost* p ben'])

    const many = Object.fromEntries(numbered('type', 101).map((type) => [type, false]))
    await assert.rejects(ann.setNotifications(many), refusal('too_large'))
    for (const bad of [undefined, ['reply'], { mention: false, reply: 'maybe' }]) {
      await assert.rejects(ann.setNotifications(bad), refusal('invalid_option'))
    }
    await assert.rejects(visitor.setNotifications({ reply: false }), refusal('forbidden'))
    assert.deepEqual(await ann.notificationSettings(), allOn)
  })

  it('tells a user that their request was accepted', async (t) => {
    const { ann, ben, cat } = await setUp(t)
    await ann.setPrivate(true)
    for (const fan of [ben, cat]) await fan.follow('ann')
    await Promise.all([ann.accept('ben'), ann.reject('cat')])
    assert.deepEqual([await inboxOf(ben), await inboxOf(cat)], [['follow_accepted* ann'], []])
  })

  it("has the kinds that a reaction's actors hold", async (t) => {
    const { ann, ben, cat, dan } = await setUp(t)
    await say(ann, 'p')
    await ann.mute('dan')
    await Promise.all([ann.react('p', 'own'), ben.react('p', 'wow'), ben.react('p'), cat.react('p', 'sad')])
    await Promise.all([dan.react('p', 'muted'), cat.unreact('p', 'sad')])
    assert.deepEqual((await firstOf(ann)).kinds, ['like', 'wow'])
  })
})
