// The getters and lists of a profile, whole threads, and the count of what is new.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { allPages, forEachViewerStore, idsOf, numbered, refusal, say, shown } from '../support/viewers.mjs'

/** A tree as text, with a plus after each reply that has more. */
const outline = (replies) =>
  replies
    .map((reply) => reply.id + (reply.replies.length ? `(${outline(reply.replies)})` : '') + (reply.hasMore ? '+' : ''))
    .join(' ')

forEachViewerStore((setUp) => {
  test('gets posts and users in the order given, with null for what the viewer may not see', async (t) => {
    const { store, ann, ben, cat, dan, visitor } = await setUp(t)
    for (const viewer of [ben, cat, dan]) await say(viewer, `by-${viewer.id}`)
    await ann.mute('ben')
    await cat.block('ann')
    const posts = await ann.getPosts(['by-dan', 'by-cat', 'none', ' by-ben ', 'by-dan', ''])
    assert.deepEqual(
      posts.map((post) => post && [post.id, post.viewer.muted]),
      [['by-dan', undefined], null, null, ['by-ben', true], ['by-dan', undefined], null],
    )
    assert.deepEqual(await ann.getUsers(['dan', 'cat', 'ben']), [await ann.user('dan'), null, await ann.user('ben')])
    assert.deepEqual(await ann.userByHandle('@BEN'), await ann.user('ben'))
    assert.deepEqual([await ann.userByHandle('cat'), await visitor.userByHandle('nobody')], [null, null])
    assert.deepEqual([await ann.getPosts([]), await ann.getUsers([])], [[], []])

    const most = numbered('x', 1000).with(777, 'dan')
    assert.equal((await visitor.getUsers(most)).findIndex(Boolean), 777)
    for (const method of ['getPosts', 'getUsers']) {
      await assert.rejects(ann[method]([...most, 'more']), refusal('too_large'))
      await assert.rejects(ann[method]('dan'), refusal('invalid_option'))
      await assert.rejects(store.as('nobody')[method](['by-dan']), refusal('user_not_found'))
    }
  })

  test('lists follows newest first, and keeps those of a private user for their followers', async (t) => {
    const { store, ann, ben, cat, dan, eve, visitor } = await setUp(t)
    await store.import([{ type: 'follow', followerId: 'eve', followeeId: 'ann' }])
    for (const [n, viewer] of [cat, ben, dan].entries()) await viewer.follow('ann', 1000 + n)
    for (const [n, id] of ['dan', 'ben', 'cat'].entries()) await ann.follow(id, 1000 + n)
    const followers = await allPages((page) => ben.followers('ann', page), 1)
    assert.deepEqual(followers, await ben.getUsers(['dan', 'ben', 'cat', 'eve']))
    assert.deepEqual(idsOf(await allPages((page) => visitor.following('ann', page), 2)), ['cat', 'ben', 'dan'])

    await eve.unfollow('ann')
    await ann.setPrivate(true)
    for (const side of ['followers', 'following']) {
      for (const outsider of [eve, visitor]) assert.deepEqual(await outsider[side]('ann'), { items: [], next: null })
      for (const insider of [ann, ben]) assert.equal((await insider[side]('ann')).items.length, 3)
      await assert.rejects(ann[side]('nobody'), refusal('user_not_found'))
    }
  })

  test('lists the replies of anybody, and the reactions only of oneself', async (t) => {
    const { ann, ben, cat, visitor } = await setUp(t)
    for (const viewer of [ann, cat]) await say(viewer, viewer.id)
    await say(ben, 'first', { replyTo: 'cat' }, 1)
    await say(ben, 'second', { replyTo: 'ann' }, 2)
    await ben.react('cat', 'like', 1)
    await ben.react('ann', 'like', 2)
    await ben.react('cat', '🎉', 3)
    await ben.repost('cat', 4)
    assert.deepEqual(idsOf(await allPages((page) => visitor.repliesBy('ben', page), 1)), ['second', 'first'])
    assert.deepEqual(idsOf(await allPages((page) => ben.reactedBy('ben', page), 1)), ['ann', 'cat'])
    for (const other of [ann, visitor]) await assert.rejects(other.reactedBy('ben'), refusal('forbidden'))

    await cat.setPrivate(true)
    assert.deepEqual([await shown(ann.repliesBy('ben')), await shown(ben.reactedBy('ben'))], [['second'], ['ann']])
  })

  test('gives a thread as a tree, in each order and to a depth', async (t) => {
    const { ann, ben, cat, dan } = await setUp(t)
    await say(ann, 'p')
    const replies = { a: 'p', b: 'p', c: 'p', b1: 'b', b2: 'b', b11: 'b1', b111: 'b11' }
    for (const [n, [id, replyTo]] of Object.entries(replies).entries()) await say(n % 2 ? ben : cat, id, { replyTo }, n)
    await dan.react('c')
    const read = async (options) => outline((await dan.thread('p', options)).items)
    assert.equal(await read(), 'a b(b1(b11+) b2) c')
    assert.equal(await read({ sort: 'newest', depth: '2' }), 'c b(b2 b1+) a')
    assert.equal(await read({ sort: 'best', depth: 1 }), 'b+ c a')
    assert.equal(await read({ sort: 'best', limit: 1, depth: 32 }), 'b(b1(b11(b111)))+')
    assert.deepEqual(idsOf(await allPages((page) => dan.thread('p', { ...page, sort: 'best' }), 1)), ['b', 'c', 'a'])

    const { ancestors, post, items, next } = await dan.thread('b11')
    assert.deepEqual([ancestors, post], [await dan.getPosts(['p', 'b', 'b1']), await dan.post('b11')])
    assert.deepEqual([outline(items), next, ancestors[0].counts.thread], ['b111', null, 7])

    await dan.mute('cat')
    assert.equal(await read(), 'b(b1(b11))')
    await ben.block('dan')
    assert.deepEqual([await dan.thread('b11'), await dan.thread('none')], [null, null])
    for (const options of [
      { sort: 'hot' },
      { depth: 0 },
      { depth: 33 },
      { depth: 1.5 },
      { limit: 1001 },
      { deep: 1 },
    ]) {
      await assert.rejects(ann.thread('p', options), refusal('invalid_option'))
    }
    const { next: cursor } = await ann.thread('p', { limit: 1 })
    await assert.rejects(ann.thread('p', { cursor, sort: 'newest' }), refusal('invalid_cursor'))
  })

  test('counts what has come into home above its head, up to 100', async (t) => {
    const { store, ann, ben, cat, visitor } = await setUp(t)
    await ann.follow('ben')
    const empty = await ann.home()
    for (const n of [1, 2]) await say(ben, `p${n}`, {}, n)
    const first = await ann.home({ limit: 1 })
    assert.deepEqual([await ann.countNew(empty.head), await ann.countNew(first.head)], [2, 0])

    await say(cat, 'old', {}, 0)
    await ben.repost('old', 3)
    await ben.repost('p1', 4)
    await say(cat, 'unfollowed', {}, 5)
    assert.equal((await ann.home({ cursor: first.next })).head, first.head)
    assert.deepEqual([await ann.countNew(first.head), await visitor.countNew(first.head)], [1, 0])
    assert.equal((await ann.home()).items[0].repostedAt, 3)

    await store.import(numbered('n', 101).map((id) => ({ type: 'post', id, authorId: 'ben', body: id, createdAt: 9 })))
    assert.equal(await ann.countNew(first.head), 100)
    for (const head of [first.next, undefined, 'x']) await assert.rejects(ann.countNew(head), refusal('invalid_cursor'))
  })
})
