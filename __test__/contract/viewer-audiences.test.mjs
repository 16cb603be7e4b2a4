// What reads show of spaces, posts for followers, hidden posts and suspended users. The model's test has the mixtures.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { allPages, forEachViewerStore, idsOf, numbered, refusal, say, shown } from '../support/viewers.mjs'

const CLUB = { audience: { space: 'club' } }

forEachViewerStore((setUp) => {
  async function setUpClub(t, isPrivate = true) {
    const stage = await setUp(t)
    await stage.store.createSpace({ id: 'club', isPrivate, data: { name: 'The club' } })
    await stage.store.addMember('club', 'ann', { role: 'admin' })
    await stage.store.addMember('club', 'ben')
    return stage
  }

  test('a private space shows an outsider nothing, by any id, cursor or list', async (t) => {
    const { store, ann, ben, cat, visitor } = await setUpClub(t)
    await cat.follow('ann')
    await cat.followTopic('news')
    for (const id of ['p1', 'p2']) await say(ann, id, { ...CLUB, topics: ['news'], mentions: ['cat'] })
    await say(ben, 'r', { replyTo: 'p1' })
    assert.deepEqual([await shown(ben.home()), await shown(ben.space('club'))], Array(2).fill(['p2', 'p1']))
    assert.deepEqual((await ben.post('r')).audience, CLUB.audience)

    const cursorOf = async (slice) => ({ cursor: (await slice).next })
    for (const outsider of [cat, visitor]) {
      const lists = [
        ...[outsider.home(), outsider.top(), outsider.top({ topic: 'news' }), outsider.topic('news')],
        ...[outsider.posts('ann'), outsider.repliesBy('ben'), outsider.notifications(), outsider.spaces()],
        outsider.topic('news', await cursorOf(ben.topic('news', { limit: 1 }))),
      ]
      assert.deepEqual((await Promise.all(lists.map(shown))).flat(), [])
      assert.deepEqual([await outsider.getPosts(['p1', 'r']), await outsider.thread('r')], [[null, null], null])
      for (const method of ['space', 'members']) {
        const page = await cursorOf(ben[method]('club', { limit: 1 }))
        const [closed, unknown] = await Promise.allSettled([outsider[method]('club', page), outsider[method]('none')])
        assert.equal(closed.reason.code, 'space_not_found')
        assert.equal(closed.reason.message, unknown.reason.message.replace('none', 'club'))
      }
    }
    assert.deepEqual([await store.feed('cat'), idsOf(await store.postsByAuthor('ann'))], [[], ['p2', 'p1']])
  })

  test('one who has left a private space keeps only their own first posts', async (t) => {
    const { store, ann, ben } = await setUpClub(t)
    await say(ben, 'own', CLUB)
    await say(ann, 'answer', { replyTo: 'own' })
    await say(ann, 'other', CLUB)
    await say(ben, 'aside', { replyTo: 'other' })
    await store.removeMember('club', 'ben')
    assert.deepEqual(idsOf((await ben.getPosts(['own', 'answer', 'other', 'aside'])).filter(Boolean)), ['own'])
    await assert.rejects(ben.space('club'), refusal('space_not_found'))
  })

  test("an open space lists its members for anybody, and shows a private member's posts to the others", async (t) => {
    const { store, ann, ben, visitor } = await setUpClub(t, false)
    await ben.setPrivate(true)
    await say(ann, 'open', CLUB, 1)
    await say(ben, 'closed', CLUB, 2)
    assert.deepEqual([await shown(visitor.space('club')), await shown(ann.home())], [['open'], ['closed', 'open']])
    const members = await allPages((page) => visitor.members('club', page), 1)
    assert.deepEqual(members.map(({ id, role }) => `${id} ${role}`).sort(), ['ann admin', 'ben member'])
    assert.deepEqual((await ann.spaces()).items, [{ ...(await store.getSpace('club')), role: 'admin' }])
  })

  test('pages stay full behind hidden posts and suspended users, and all comes back', async (t) => {
    const { store, ann, ben, cat, dan } = await setUp(t)
    const topics = ['news']
    for (const id of ['ben', 'cat', 'dan']) await ann.follow(id)
    const posts = (authorId, createdAt) =>
      numbered(authorId, 12).map((id) => ({ type: 'post', id, authorId, body: id, topics, createdAt }))
    await store.import([...posts('ben', 1), ...posts('cat', 2), ...posts('dan', 3)])
    await dan.repost('ben0')
    const before = await allPages((page) => ann.home(page), 5)

    const setAll = async (isSet) => {
      await store.setSuspended('dan', isSet)
      for (const id of numbered('cat', 12)) await store.setHidden(id, isSet)
    }
    await setAll(true)
    for (const read of [(page) => ann.home(page), (page) => ann.topic('news', page)]) {
      assert.deepEqual(idsOf(await allPages(read, 5)), numbered('ben', 12).sort().reverse())
    }
    assert.deepEqual([(await cat.post('cat0')).isHidden, await ben.user('dan')], [true, null])
    assert.deepEqual((await shown(ann.following('ann'))).sort(), ['ben', 'cat'])
    assert.equal((await store.feed('ann')).length, 12)
    await setAll(false)
    assert.deepEqual(await allPages((page) => ann.home(page), 5), before)
  })
})
