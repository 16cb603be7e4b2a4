import assert from 'node:assert/strict'
import { it } from 'node:test'
import { allPages, forEachViewerStore, idsOf, numbered, refusal, say, shown } from '../support/viewers.mjs'

forEachViewerStore((setUp) => {
  it('publishes with links, which the store reads too', async (t) => {
    const { store, ann } = await setUp(t)
    const links = { topics: [' Rust ', 'RUST', 'two words'], mentions: ['ben', 'nobody', 'ben'] }
    const { author, audience, counts, viewer, expiresAt, ...post } = await say(
      ann,
      'p',
      { ...links, data: [1], ttl: '1h' },
      5,
    )
    const stored = { id: 'p', authorId: 'ann', body: 'p', createdAt: 5, data: [1] }
    assert.deepEqual(post, { ...stored, topics: ['Rust', 'two words'], mentions: ['ben'] })
    assert.deepEqual([author, audience], [await store.getUser('ann'), 'public'])
    assert.ok(Math.abs(expiresAt - Date.now() - 3_600_000) < 600_000)
    assert.deepEqual([await store.getPost('p'), ...(await store.postsByAuthor('ann'))], [post, post])
    await assert.rejects(say(ann, 'p'), refusal('post_exists'))
    assert.match((await ann.publish({ body: 'No id' })).id, /^\w{26}$/)
  })

  it('shows replies only under their parent, oldest first, and counts the direct ones', async (t) => {
    const { store, ann, ben, cat, dan } = await setUp(t)
    await dan.follow('ben')
    await say(ann, 'p')
    await say(ben, 'r2', { replyTo: 'p' }, 2)
    await say(cat, 'r3', { replyTo: 'p' }, 2)
    await say(cat, 'r1', { replyTo: 'p' }, -1)
    await say(ann, 'deep', { replyTo: 'r2' })
    const replies = await allPages((page) => dan.replies('p', page), 2)
    assert.deepEqual(
      replies.map(({ id, replyTo, author, counts }) => [id, replyTo, author.handle, counts.replies]),
      [
        ['r1', 'p', 'cat', 0],
        ['r2', 'p', 'ben', 1],
        ['r3', 'p', 'cat', 0],
      ],
    )
    assert.equal((await dan.post('p')).counts.replies, 3)
    assert.deepEqual(await store.getPost('r2'), { id: 'r2', authorId: 'ben', body: 'r2', createdAt: 2, replyTo: 'p' })
    assert.deepEqual([await shown(dan.home()), await shown(dan.posts('ben')), await store.feed('dan')], [[], [], []])
    await assert.rejects(say(dan, 'r1'), refusal('post_exists'))
    await assert.rejects(store.publish({ id: 'r2', authorId: 'dan', body: 'x' }), refusal('post_exists'))
  })

  it('takes all beneath a deleted post, and a reused id inherits nothing', async (t) => {
    const { store, ann, ben, cat } = await setUp(t)
    await say(ann, 'p')
    await say(ben, 'r', { replyTo: 'p' })
    await say(cat, 'deep', { replyTo: 'r' })
    await say(cat, 'other', { replyTo: 'p' })
    await cat.react('r')
    assert.equal(await store.deletePost('r'), true)
    assert.deepEqual([await cat.post('deep'), await store.getPost('deep')], [null, null])
    assert.equal((await ann.post('p')).counts.replies, 1)
    const none = { reactions: {}, replies: 0, reposts: 0, thread: 0 }
    assert.deepEqual((await say(ben, 'r', { replyTo: 'p' })).counts, none)
    await ben.react('p')
    await ben.repost('p')
    await ann.delete('p')
    await ann.delete('p')
    assert.deepEqual((await say(ann, 'p')).counts, none)
    assert.deepEqual(
      [await ben.post('r'), await shown(ben.replies('p')), await shown(ben.posts('ben'))],
      [null, [], []],
    )
    assert.equal((await say(ann, 'deep')).replyTo, undefined)
  })

  it('lets only the author edit or delete', async (t) => {
    const { store, ann, ben, visitor } = await setUp(t)
    await say(ann, 'p', { topics: ['t'] })
    await say(ben, 'r', { replyTo: 'p' })
    for (const other of [ann, visitor]) {
      await assert.rejects(other.edit('r', { body: 'Mine' }), refusal('forbidden'))
      await assert.rejects(other.delete('r'), refusal('forbidden'))
    }
    await assert.rejects(ben.edit('none', { body: 'x' }), refusal('post_not_found'))
    await assert.rejects(ann.edit('p', { replyTo: 'r' }), refusal('invalid_option'))
    const edited = await ben.edit('r', { body: 'Better', data: 1 })
    assert.deepEqual([edited.body, edited.data, typeof edited.editedAt], ['Better', 1, 'number'])
    assert.deepEqual((await ann.replies('p')).items, [edited])
    assert.equal((await store.updatePost('r', { body: 'Moderated' })).replyTo, 'p')
    await ann.block('ben')
    await ben.delete('r')
    assert.equal((await ann.post('p')).counts.replies, 0)
  })

  it('refuses what a post cannot have, and stores nothing', async (t) => {
    const { store, ann, ben } = await setUp(t)
    await say(ann, 'd0')
    for (let depth = 1; depth <= 32; depth++)
      await say(depth % 2 ? ben : ann, `d${depth}`, { replyTo: `d${depth - 1}` })
    const cases = [
      [{ replyTo: 'd32' }, 'too_large'],
      [{ replyTo: 'none' }, 'post_not_found'],
      [{ replyTo: 'd0', ttl: '1h' }, 'invalid_option'],
      [{ topics: numbered('t', 11) }, 'too_large'],
      [{ topics: ['x'.repeat(129)] }, 'too_large'],
      [{ topics: 'rust' }, 'invalid_option'],
      [{ topics: [''] }, 'invalid_option'],
      [{ mentions: numbered('u', 51) }, 'too_large'],
      [{ mentions: [{}] }, 'invalid_id'],
      [{ authorId: 'ann' }, 'invalid_option'],
      [{ body: '' }, 'invalid_body'],
    ]
    for (const [rest, code] of cases) await assert.rejects(say(ben, 'new', rest), refusal(code), JSON.stringify(rest))
    await assert.rejects(say(store.as('nobody'), 'new', { replyTo: 'd0' }), refusal('user_not_found'))
    await assert.rejects(store.expirePost('d1', '1h'), refusal('invalid_option'))
    await assert.rejects(ben.repost('d1'), refusal('forbidden'))
    const most = await say(ben, 'new', { topics: numbered('x'.repeat(127), 10), mentions: numbered('u', 50) })
    assert.equal(most.topics.length, 10)
    assert.deepEqual(idsOf(await store.postsByAuthor('ben')), ['new'])
  })
})
