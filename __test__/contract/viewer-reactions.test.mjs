import assert from 'node:assert/strict'
import { it } from 'node:test'
import { allPages, forEachViewerStore, idsOf, numbered, refusal, say, shown } from '../support/viewers.mjs'

forEachViewerStore((setUp) => {
  it('gives the post with its counts and what the viewer holds, and a repeat changes nothing', async (t) => {
    const { store, ann, ben, cat, visitor } = await setUp(t)
    const post = await store.publish({ id: 'p', authorId: 'ann', body: 'Hello', data: { a: [] } })
    await ben.react('p')
    await ben.react('p', ' 🎉 ')
    await cat.react('p', '__proto__')
    await cat.react('p')
    const counts = { reactions: { like: 2, '🎉': 1, ['__proto__']: 1 }, replies: 0, reposts: 0, thread: 0 }
    const view = { ...post, author: await store.getUser('ann'), audience: 'public', counts }
    assert.deepEqual(await ben.react('p'), { ...view, viewer: { reactions: ['like', '🎉'], reposted: false } })
    for (const other of [ann, visitor]) {
      assert.deepEqual(await other.post('p'), { ...view, viewer: { reactions: [], reposted: false } })
    }

    await ben.unreact('p', '🎉')
    await cat.unreact('p', '__proto__')
    await ben.unreact('p')
    const { counts: after, viewer } = await ben.unreact('p')
    assert.deepEqual([after.reactions, viewer.reactions], [{ like: 1 }, []])
    assert.deepEqual(await store.getPost('p'), post)
  })

  it('counts exactly under races', async (t) => {
    const { ann, join } = await setUp(t)
    await say(ann, 'p')
    const fans = await join(numbered('u', 30))
    await Promise.all(fans.flatMap((fan) => [fan.react('p'), fan.react('p'), fan.unreact('p'), fan.react('p')]))
    const holders = await allPages((page) => ann.reactors('p', page), 7)
    assert.equal((await ann.post('p')).counts.reactions.like ?? 0, holders.length)
    await Promise.all(fans.map((fan) => fan.react('p')))
    assert.deepEqual((await ann.post('p')).counts.reactions, { like: 30 })
  })

  it('lists reactors newest first, each once, or those of one kind', async (t) => {
    const { store, ann, ben, cat, dan } = await setUp(t)
    await say(ann, 'p')
    assert.deepEqual(await ann.reactors('p'), { items: [], next: null })
    await ben.react('p', 'like', 1)
    await cat.react('p', 'wow', 2)
    await cat.react('p', 'like', 2)
    await dan.react('p', 'like', 3)
    await ben.react('p', 'wow', 4)
    assert.deepEqual(idsOf(await allPages((page) => ann.reactors('p', page), 1)), ['dan', 'cat', 'ben'])
    assert.deepEqual((await ann.reactors('p', { kind: 'wow' })).items, await store.getUsers(['ben', 'cat']))
    const { next: cursor } = await ann.reactors('p', { kind: 'wow', limit: 1 })
    await assert.rejects(ann.reactors('p', { kind: 'like', cursor }), refusal('invalid_cursor'))
    await dan.block('cat')
    assert.deepEqual(await shown(cat.reactors('p')), ['cat', 'ben'])
    assert.equal((await cat.post('p')).counts.reactions.like, 3)
  })

  it('refuses a kind that is too long, a 65th kind, a missing post and a visitor', async (t) => {
    const { store, ann, ben, visitor } = await setUp(t)
    await say(ann, 'p')
    await Promise.all(numbered('k', 63).map((kind) => ann.react('p', kind)))
    await assert.rejects(ben.react('p', `${'é'.repeat(32)}x`), refusal('too_large'))
    const full = await ann.react('p', 'é'.repeat(32))
    await assert.rejects(ben.react('p'), { ...refusal('too_large'), message: /64 kinds/ })
    for (const kind of ['', ' ', 'a\tb', 7, {}]) await assert.rejects(ben.react('p', kind), refusal('invalid_option'))
    for (const id of ['none', '', undefined]) await assert.rejects(ben.react(id), refusal('post_not_found'))
    await assert.rejects(ben.reactors('none'), refusal('post_not_found'))
    await assert.rejects(visitor.react('p'), refusal('forbidden'))
    await assert.rejects(store.as('nobody').react('p', 'k0'), refusal('user_not_found'))
    await assert.rejects(store.as('nobody').post('p'), refusal('user_not_found'))
    assert.deepEqual(await ann.post('p'), full)
    assert.equal((await ben.react('p', 'k0')).counts.reactions.k0, 2)
  })
})
