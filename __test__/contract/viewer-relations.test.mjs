import assert from 'node:assert/strict'
import { it } from 'node:test'
import { allPages, forEachViewerStore, idsOf, numbered, refusal, say, shown } from '../support/viewers.mjs'

const STRANGERS = { following: false, followedBy: false, requested: false, muted: false, blocked: false }

forEachViewerStore((setUp) => {
  it('follows, and shows how a viewer stands towards a user', async (t) => {
    const { store, ann, ben, visitor } = await setUp(t)
    assert.deepEqual([await ann.follow('ben'), await ann.follow('ben')], ['following', 'following'])
    await ann.mute('ben')
    const user = { ...(await store.getUser('ben')), isPrivate: false, counts: { following: 0, followers: 1 } }
    assert.deepEqual(await ann.user('ben'), { ...user, viewer: { ...STRANGERS, following: true, muted: true } })
    assert.deepEqual(await visitor.user('ben'), { ...user, viewer: STRANGERS })
    assert.deepEqual((await ben.user('ann')).viewer, { ...STRANGERS, followedBy: true })
    await ben.removeFollower('ann')
    assert.equal(await store.isFollowing('ann', 'ben'), false)
    assert.equal(await ann.user('nobody'), null)
    for (const verb of ['follow', 'unfollow', 'block', 'mute', 'accept', 'removeFollower']) {
      await assert.rejects(ann[verb]('nobody'), refusal('user_not_found'), verb)
      await assert.rejects(visitor[verb]('ann'), refusal('forbidden'), verb)
    }
    await assert.rejects(ann.follow('ann'), refusal('self_follow'))
    await assert.rejects(ann.block('ann'), refusal('forbidden'))
  })

  it("shows a private user's threads to their followers alone", async (t) => {
    const { ann, ben, cat, dan, visitor } = await setUp(t)
    await ben.follow('ann')
    await ann.setPrivate(true)
    await say(ann, 'p', { topics: ['t'] })
    await say(ben, 'under', { replyTo: 'p' })
    await say(dan, 'open')
    await say(ann, 'elsewhere', { replyTo: 'open' })
    await cat.followTopic('t')
    assert.deepEqual([await cat.follow('ann'), await cat.follow('ann')], ['requested', 'requested'])
    assert.deepEqual((await cat.user('ann')).viewer, { ...STRANGERS, requested: true })
    for (const stranger of [cat, visitor]) {
      assert.deepEqual([await stranger.post('p'), await stranger.post('under')], [null, null])
      for (const list of [stranger.home(), stranger.posts('ann'), stranger.topic('t'), stranger.top({ topic: 't' })]) {
        assert.deepEqual(await shown(list), [])
      }
      await assert.rejects(stranger.replies('p'), refusal('post_not_found'))
      assert.deepEqual(await shown(stranger.replies('open')), [])
    }
    await assert.rejects(cat.react('under'), refusal('post_not_found'))
    await assert.rejects(say(cat, 'r', { replyTo: 'under' }), refusal('post_not_found'))
    await assert.rejects(cat.repost('p'), refusal('post_not_found'))
    await assert.rejects(ben.repost('p'), refusal('forbidden'))
    await ann.accept('cat')
    assert.deepEqual([await shown(cat.home()), await shown(cat.replies('p'))], [['p'], ['under']])
  })

  it('lists requests newest first, and ends one by any side', async (t) => {
    const { store, ann, ben, cat, dan, eve } = await setUp(t)
    await ann.setPrivate(true)
    for (const [n, asker] of [ben, cat, dan, eve].entries()) await asker.follow('ann', n)
    assert.deepEqual(idsOf(await allPages((page) => ann.requests(page), 3)), ['eve', 'dan', 'cat', 'ben'])
    await Promise.all([ann.reject('ben'), cat.unfollow('ann'), store.follow('dan', 'ann'), eve.block('ann')])
    await Promise.all([ann.accept('ben'), ann.accept('cat')])
    assert.deepEqual([await shown(ann.requests()), await store.followers('ann')], [[], ['dan']])
    await assert.rejects(ann.setPrivate('yes'), refusal('invalid_option'))
  })

  it('hides each side of a block from the other, and keeps the counts', async (t) => {
    const { store, ann, ben, cat } = await setUp(t)
    await Promise.all([ann.follow('ben'), ben.follow('ann'), ann.follow('cat'), ben.follow('cat')])
    await say(ann, 'a', { topics: ['t'] })
    await say(ben, 'b', { topics: ['t'] })
    await say(cat, 'c', { mentions: ['ann', 'ben'] })
    await Promise.all([ben.react('a'), cat.repost('a'), cat.repost('b'), say(ben, 'r', { replyTo: 'c' })])
    await say(cat, 'beneath', { replyTo: 'r' })
    await ann.block('ben')

    for (const [me, other, own, theirs] of [
      [ann, ben, 'a', 'b'],
      [ben, ann, 'b', 'a'],
    ]) {
      assert.deepEqual(await store.following(me.id), ['cat'])
      assert.deepEqual((await shown(me.home())).sort(), [own, 'c'])
      assert.deepEqual([await shown(me.topic('t')), await me.post(theirs)], [[own], null])
      assert.deepEqual((await me.post('c')).mentions, [me.id])
      await assert.rejects(me.posts(other.id), refusal('user_not_found'))
      await assert.rejects(me.react(theirs), refusal('post_not_found'))
      await assert.rejects(store.follow(me.id, other.id), refusal('forbidden'))
    }
    assert.deepEqual([await shown(ann.replies('c')), await ann.post('beneath')], [[], null])
    assert.deepEqual([(await ann.post('a')).counts.reactions, (await ann.post('c')).counts.replies], [{ like: 1 }, 1])
    assert.deepEqual([(await ann.user('ben')).viewer, await ben.user('ann')], [{ ...STRANGERS, blocked: true }, null])
    await assert.rejects(ann.follow('ben'), refusal('forbidden'))
    await assert.rejects(ben.follow('ann'), refusal('user_not_found'))
    assert.deepEqual([await shown(ann.blocked()), await shown(ben.blocked())], [['ben'], []])

    await ann.unblock('ben')
    assert.deepEqual([(await ben.post('a')).id, await store.isFollowing('ben', 'ann')], ['a', false])
  })

  it('lets a block win every race with a follow', async (t) => {
    const { store, ann, join } = await setUp(t)
    const others = await join(numbered('u', 12))
    await Promise.all(
      others.map(async (other) => {
        const follows = () => [other.follow('ann'), ann.follow(other.id), store.follow(other.id, 'ann')]
        const [, blocked] = await Promise.allSettled([Promise.allSettled(follows()), ann.block(other.id), ...follows()])
        assert.equal(blocked.status, 'fulfilled')
      }),
    )
    assert.deepEqual(await store.followCounts('ann'), { following: 0, followers: 0 })
    assert.deepEqual(idsOf(await allPages((page) => ann.blocked(page), 8)), numbered('u', 12).sort())
  })

  it('hides each of many blocked users', async (t) => {
    const { ann, join } = await setUp(t)
    for (const { id } of await join(numbered('u', 34))) await ann.block(id)
    for (const id of ['u0', 'u9']) await assert.rejects(ann.posts(id), refusal('user_not_found'))
  })

  it('mutes one way, and brings all back when the mute ends', async (t) => {
    const { store, ann, ben, cat, pass } = await setUp(t)
    await Promise.all([ann.follow('ben'), ben.follow('ann')])
    await say(ann, 'a', {}, 1)
    await say(ben, 'b', { topics: ['t'] })
    await say(ben, 'r', { replyTo: 'a' })
    const seen = () => Promise.all([ann.home(), ann.topic('t'), ann.top(), ann.replies('a')].map(shown))
    await ann.mute('ben', { for: '1h' })
    await ann.mute('cat')
    assert.deepEqual(
      [await seen(), await shown(ann.muted())],
      [
        [['a'], [], [], []],
        ['ben', 'cat'],
      ],
    )
    assert.deepEqual([await shown(ann.posts('ben')), idsOf(await store.feed('ann'))], [['b'], ['b']])
    assert.deepEqual([await shown(ben.home()), await shown(cat.muted())], [['b', 'a'], []])
    await ann.mute('ben', { for: 30 })
    await pass(60)
    assert.deepEqual([await seen(), await shown(ann.muted())], [[['b', 'a'], ['b'], ['b'], ['r']], ['cat']])
    await assert.rejects(ann.mute('ben', { for: 'soon' }), refusal('invalid_option'))
  })
})
