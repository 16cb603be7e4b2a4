// The writing side of audiences and spaces. What each read then shows is the viewer's model's to check.
import assert from 'node:assert/strict'
import { it } from 'node:test'
import { eventsAfter } from '../support/feed-events.mjs'
import { forEachViewerStore, numbered, refusal, say, shown } from '../support/viewers.mjs'

const CLUB = { audience: { space: 'club' } }

forEachViewerStore((setUp) => {
  async function withClub(t, options, space = {}) {
    const cast = await setUp(t, options)
    await cast.store.createSpace({ id: 'club', ...space })
    await cast.store.addMember('club', 'ann', { role: 'admin' })
    await cast.store.addMember('club', 'ben')
    return cast
  }

  it('lets a former member delete their post, but not edit it', async (t) => {
    const { store, ann, ben } = await withClub(t)
    await say(ben, 'old', CLUB)
    await store.removeMember('club', 'ben')
    await assert.rejects(ben.edit('old', { body: 'New', mentions: ['ann'] }), refusal('forbidden'))
    await ben.delete('old')
    assert.equal(await ann.post('old'), null)
  })

  it('creates, reads, changes and deletes a space', async (t) => {
    const { store } = await setUp(t)
    const club = await store.createSpace({ id: 7, data: { name: 'Sevens', tags: [] } }, 5)
    assert.deepEqual(club, { id: '7', isPrivate: true, createdAt: 5, data: { name: 'Sevens', tags: [] } })
    assert.deepEqual(await store.getSpace(' 7 '), club)
    await assert.rejects(store.createSpace({ id: '7', isPrivate: false }), refusal('space_exists'))
    assert.deepEqual(await store.updateSpace(7, {}), club)
    assert.deepEqual(await store.updateSpace(7, { data: [1] }), { ...club, data: [1] })
    assert.deepEqual(await store.updateSpace(7, { data: null }), { id: '7', isPrivate: true, createdAt: 5 })
    assert.deepEqual(
      [await store.deleteSpace(7), await store.deleteSpace(7), await store.getSpace(7)],
      [true, false, null],
    )
  })

  it('refuses bad input, and changes nothing', async (t) => {
    const { store, ann, cat, keys } = await withClub(t)
    await say(ann, 'p')
    const named = async () => (await keys()).filter((key) => key !== 'guests')
    const before = await named()
    for (const [code, call] of [
      ['invalid_id', () => store.createSpace({ id: 'two words' })],
      ['invalid_id', () => store.createSpace({})],
      ['invalid_option', () => store.createSpace('club')],
      ['invalid_option', () => store.createSpace({ id: 'new', private: false })],
      ['too_large', () => store.createSpace({ id: 'new', data: 'x'.repeat(70_000) })],
      ['invalid_option', () => store.updateSpace('club', { isPrivate: false })],
      ['space_not_found', () => store.updateSpace('none', { data: 1 })],
      ['space_not_found', () => store.addMember('none', 'cat')],
      ['space_not_found', () => store.removeMember(undefined, 'cat')],
      ['user_not_found', () => store.addMember('club', 'ghost')],
      ['invalid_option', () => store.addMember('club', 'cat', { role: 'owner' })],
      ['invalid_option', () => store.addMember('club', 'cat', 'admin')],
      ['invalid_option', () => say(ann, 'q', { audience: 'club' })],
      ['invalid_option', () => say(ann, 'q', { audience: { space: 'club', followers: true } })],
      ['space_not_found', () => say(ann, 'q', { audience: { space: undefined } })],
      ['invalid_option', () => say(ann, 'q', { replyTo: 'p', audience: 'followers' })],
      ['invalid_option', () => ann.edit('p', { audience: 'followers' })],
      ['space_not_found', () => say(cat, 'q', CLUB)],
    ]) {
      await assert.rejects(call(), refusal(code), String(call))
    }
    assert.deepEqual(await named(), before)
  })

  it('tells an outsider the same of a private space as of none', async (t) => {
    const { store, cat } = await withClub(t)
    const answer = () => say(cat, 'p', CLUB).catch(({ code, message }) => ({ code, message }))
    const whilePrivate = await answer()
    await store.deleteSpace('club')
    assert.deepEqual(whilePrivate, await answer())
  })

  it('lets only members post and reply, also in a space that all can read', async (t) => {
    const { store, ann, ben, cat } = await withClub(t, {}, { isPrivate: false })
    assert.deepEqual((await say(ann, 'p', CLUB)).audience, CLUB.audience)
    await say(ben, 'r', { replyTo: 'p' })
    await assert.rejects(say(cat, 'q', CLUB), refusal('forbidden'))
    await assert.rejects(say(cat, 'q', { replyTo: 'r' }), refusal('forbidden'))
    assert.equal((await cat.repost('p')).counts.reposts, 1)
    await store.removeMember('club', 'ben')
    await assert.rejects(say(ben, 'q', { replyTo: 'p' }), refusal('forbidden'))
    await store.publish({ id: 'notice', authorId: 'cat', body: 'By the application', ...CLUB })
    assert.deepEqual(await shown(ann.space('club')), ['notice', 'p'])
  })

  it('keeps a private user’s posts for followers, also once they are public again', async (t) => {
    const { store, ann, ben } = await setUp(t)
    await store.follow('ben', 'ann')
    await ann.setPrivate(true)
    assert.equal((await say(ann, 'p')).audience, 'followers')
    await store.publish({ id: 'q', authorId: 'ann', body: 'By the store' })
    await assert.rejects(say(ann, 'x', { audience: 'public' }), refusal('forbidden'))
    await ann.setPrivate(false)
    assert.equal((await say(ann, 'open')).audience, 'public')
    assert.deepEqual(await shown(store.as(null).posts('ann')), ['open'])
    await assert.rejects(ben.repost('p'), refusal('forbidden'))
  })

  it('has an event for each change, and none for its repeat', async (t) => {
    const { store, client, ann, ben } = await setUp(t, { events: true })
    const events = await eventsAfter(client, 12, async () => {
      await store.createSpace({ id: 'club' })
      for (const data of [1, 1]) await store.updateSpace('club', { data })
      for (const role of ['member', 'member', 'admin']) await store.addMember('club', 'ann', { role })
      for (const call of ['addMember', 'removeMember', 'removeMember']) await store[call]('club', 'ben')
      await say(ann, 'p', CLUB, 1)
      await say(ann, 'r', { replyTo: 'p' }, 2)
      await say(ben, 'f', { audience: 'followers' }, 3)
      await store.deleteSpace('club')
    })
    const [club, p, r] = [
      { spaceId: 'club' },
      { postId: 'p', authorId: 'ann' },
      { postId: 'r', authorId: 'ann', replyTo: 'p' },
    ]
    assert.deepEqual(events, [
      { type: 'space.created', ...club },
      { type: 'space.updated', ...club },
      { type: 'member.added', ...club, userId: 'ann', role: 'member' },
      { type: 'member.added', ...club, userId: 'ann', role: 'admin' },
      { type: 'member.added', ...club, userId: 'ben', role: 'member' },
      { type: 'member.removed', ...club, userId: 'ben' },
      { type: 'post.published', ...p, ...club, createdAt: 1 },
      { type: 'replied', ...r, ...club, createdAt: 2 },
      { type: 'post.published', postId: 'f', authorId: 'ben', audience: 'followers', createdAt: 3 },
      { type: 'space.deleted', ...club },
      { type: 'post.deleted', ...p, ...club, cause: 'space' },
      { type: 'post.deleted', ...r, cause: 'parent' },
    ])
  })

  it('leaves no key of a deleted space, and nothing to a new one with its id', async (t) => {
    const { store, ann, ben, keys } = await withClub(t)
    await say(ann, 'p', { ...CLUB, topics: ['news'], mentions: ['ben'], ttl: '1h' })
    await say(ben, 'r', { replyTo: 'p' })
    await ann.react('r')
    await store.deleteSpace('club')
    const left = (await keys()).filter(
      (key) => !/^(account:|handle:|users|guests|visibility-changes|depends:)/.test(key),
    )
    assert.deepEqual(left, [])
    await store.createSpace({ id: 'club', isPrivate: false })
    assert.deepEqual([await shown(ann.space('club')), await shown(ann.members('club'))], [[], []])
  })

  it('takes a deleted user out of their spaces, and leaves no key once those are deleted too', async (t) => {
    const { store, ann, ben, keys } = await withClub(t)
    await say(ann, 'p', CLUB)
    await store.setSuspended('ann', true)
    await store.deleteUser('ann')
    await store.createUser({ id: 'ann', handle: 'ann' })
    assert.deepEqual([await shown(ben.members('club')), await shown(ann.spaces())], [['ben'], []])
    await say(ann, 'free')
    for (const id of ['ann', 'ben', 'cat', 'dan', 'eve']) await store.deleteUser(id)
    await store.deleteSpace('club')
    assert.deepEqual(await keys(), [])
  })

  it('lets a user be in 1,000 spaces', async (t) => {
    const { store, keys } = await setUp(t)
    // With sixteen shards each membership is copied to all, which takes too long here for no further insight.
    if ((await keys()).filter((key) => key === 'users').length > 1) return t.skip('several shards')
    const ids = numbered('s', 1001)
    await Promise.all(ids.map((id) => store.createSpace({ id })))
    await Promise.all(ids.slice(1).map((id) => store.addMember(id, 'ann')))
    await assert.rejects(store.addMember('s0', 'ann'), refusal('too_large'))
    await store.addMember('s1', 'ann', { role: 'admin' })
    await store.deleteSpace('s1')
    await store.addMember('s0', 'ann')
  })
})
