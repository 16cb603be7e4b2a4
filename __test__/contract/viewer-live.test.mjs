import assert from 'node:assert/strict'
import { it } from 'node:test'
import { readEvents } from '../support/feed-events.mjs'
import { forEachViewerStore, refusal, say } from '../support/viewers.mjs'

const brief = ({ type, post, postId, unread }) => `${type} ${post?.id ?? postId ?? unread ?? ''}`.trim()

forEachViewerStore((setUpStore) => {
  /** ann follows ben, and listens. `heard()` gives all that has come since it was last called. */
  async function setUp(t) {
    const context = await setUpStore(t, { events: true })
    const { ann } = context
    await ann.follow('ben')
    const live = ann.live()
    const start = await live.ready()
    async function heard(subscription = live) {
      const [{ id }, items] = [await ann.publish({ body: 'End' }), []]
      for (;;) {
        const { value } = await subscription.next()
        if (value.post?.id === id) return items
        if (value.post?.body !== 'End') items.push(brief(value))
      }
    }
    return { ...context, live, start, heard }
  }

  it('yields the posts that come into home, each once, and their edits and deletions', async (t) => {
    const { store, ann, ben, cat, dan, live, heard } = await setUp(t)
    await store.publish({ id: 'plain', authorId: 'ben', body: 'Hello' })
    const { eventId, ...item } = (await live.next()).value
    assert.deepEqual([typeof eventId, item], ['string', { type: 'post', post: await ann.post('plain') }])

    await Promise.all([ann.followTopic('T'), ann.follow('cat')])
    await say(ben, 'both', { topics: ['t'] })
    await say(dan, 'topical', { topics: ['t'] })
    await say(dan, 'far')
    await say(dan, 'unseen')
    await say(ben, 'reply', { replyTo: 'far' })
    for (const id of ['far', 'topical']) for (const fan of [ben, cat]) await fan.repost(id)
    assert.deepEqual(await heard(), ['reset', 'reset', 'post both', 'post topical', 'post far'])

    for (const id of ['topical', 'far', 'unseen']) await dan.edit(id, { body: 'Edited' })
    await ben.unrepost('far')
    assert.deepEqual(await heard(), ['updated topical', 'updated far'])
    for (const id of ['topical', 'far', 'unseen']) await dan.delete(id)
    assert.deepEqual(await heard(), ['deleted topical', 'deleted far'])

    await ben.repost((await say(dan, 'brief')).id)
    assert.deepEqual(await heard(), ['post brief'])
    await ben.unrepost('brief')
    assert.deepEqual(await heard(), ['deleted brief'])
  })

  it('follows a post that an edit moves from one topic to another', async (t) => {
    const { ann, dan, heard } = await setUp(t)
    await ann.followTopic('in')
    await heard()
    await say(dan, 'p', { topics: ['out'] })
    const steps = [
      [['far'], []],
      [['in'], ['updated p']],
      [['out'], ['deleted p']],
      [[], []],
    ]
    for (const [topics, expected] of steps) {
      await dan.edit('p', { topics })
      assert.deepEqual(await heard(), expected)
    }
  })

  it('yields nothing of what is muted, blocked or private', async (t) => {
    const { ann, ben, cat, dan, heard } = await setUp(t)
    await Promise.all([ann.followTopic('t'), ann.mute('ben'), cat.block('ann'), dan.setPrivate(true)])
    await heard()
    for (const other of [ben, cat, dan]) {
      await say(other, other.id, { topics: ['t'], mentions: ['ann'] })
      assert.deepEqual(await heard(), [])
      await other.edit(other.id, { body: 'Edited' })
      await other.delete(other.id)
    }
    assert.deepEqual(await heard(), [])
  })

  it('judges a post when the loop asks for it', async (t) => {
    const { ben, heard } = await setUp(t)
    await say(ben, 'early')
    await ben.block('ann')
    assert.deepEqual(new Set(await heard()), new Set(['reset']))
  })

  it('yields a reset to those whose home has changed as a whole', async (t) => {
    const { store, ann, ben, cat, dan, start, heard } = await setUp(t)
    const steps = [
      [() => ann.follow('cat'), ['reset']],
      [() => cat.removeFollower('ann'), ['reset']],
      [() => ann.mute('dan'), ['reset']],
      [() => ann.unmute('dan'), ['reset']],
      [() => dan.block('ann'), ['reset']],
      [() => dan.unblock('ann'), ['reset']],
      [() => Promise.all([dan.mute('ann'), ben.follow('cat'), ben.block('dan'), store.deleteUser('eve')]), []],
      [() => store.deleteUser('ben'), ['reset']],
    ]
    for (const [step, expected] of steps) {
      await step()
      assert.deepEqual(await heard(), expected, String(step))
    }
    assert.equal((await heard(ann.live({ after: start }))).length, 7)
  })

  it("yields the end of a deleted user's posts that came by a topic", async (t) => {
    const { store, ann, dan, heard } = await setUp(t)
    await Promise.all([say(dan, 'topical', { topics: ['Chess'] }), say(dan, 'other', { topics: ['go'] })])
    await ann.followTopic('chess')
    const later = ann.live()
    await Promise.all([later.ready(), heard()])
    await store.deleteUser('dan')
    for (const subscription of [undefined, later]) assert.deepEqual(await heard(subscription), ['deleted topical'])
  })

  it("yields a space's posts to its members alone, whether or not they follow the author", async (t) => {
    const { store, ben, cat, heard } = await setUp(t)
    const plain = store.subscribe('ann')
    await plain.ready()
    await store.createSpace({ id: 'club' })
    for (const id of ['ben', 'cat']) await store.addMember('club', id)
    const inClub = (author, id) => say(author, id, { audience: { space: 'club' } })
    const steps = [
      [() => inClub(ben, 'secret'), []],
      [() => ben.edit('secret', { body: 'Edited' }), []],
      [() => ben.delete('secret'), []],
      [() => say(ben, 'open'), ['post open']],
      [async () => assert.equal((await plain.next()).value.post.id, 'open'), []],
      [() => store.addMember('club', 'ann'), ['reset']],
      [() => inClub(cat, 'one'), ['post one']],
      [() => cat.delete('one'), ['deleted one']],
      [() => inClub(cat, 'two'), ['post two']],
      [() => store.setSuspended('cat', true), ['reset']],
      [() => store.deleteUser('cat'), ['deleted two']],
      [() => inClub(ben, 'three').then(() => store.removeMember('club', 'ann')), ['reset']],
      [() => store.addMember('club', 'ann'), ['reset']],
      [() => store.deleteSpace('club'), ['reset']],
    ]
    for (const [step, expected] of steps) {
      await step()
      assert.deepEqual(await heard(), expected, String(step))
    }
  })

  it('follows what is hidden, suspended or only for followers', async (t) => {
    const { store, ann, ben, dan, heard } = await setUp(t)
    await Promise.all([ann.followTopic('t'), say(ben, 'p'), say(ann, 'own')])
    await heard()
    const steps = [
      [() => say(dan, 'closed', { topics: ['t'], audience: 'followers' }), []],
      [() => dan.delete('closed'), []],
      [() => say(ben, 'near', { audience: 'followers' }), ['post near']],
      [() => store.setHidden('p', true), ['deleted p']],
      [() => ben.edit('p', { body: 'Edited' }), []],
      [() => store.setHidden('p', false), ['post p']],
      [() => store.setHidden('own', true), ['updated own']],
      [() => store.setSuspended('eve', true), []],
      [() => say(ben, 'last').then(() => store.setSuspended('ben', true)), ['reset']],
      [() => store.setSuspended('ben', false), ['reset']],
    ]
    for (const [step, expected] of steps) {
      await step()
      assert.deepEqual(await heard(), expected, String(step))
    }
  })

  it('yields the badge when it changes', async (t) => {
    const { ann, cat, heard } = await setUp(t)
    await say(ann, 'p')
    const steps = [
      [() => cat.react('p'), ['post p', 'notification 1']],
      [() => cat.follow('ann'), ['notification 2']],
      [() => cat.unreact('p'), ['notification 1']],
      [() => cat.react('p'), []],
      [() => ann.markRead(), ['notification 0']],
    ]
    for (const [step, expected] of steps) {
      await step()
      assert.deepEqual(await heard(), expected)
    }
  })

  it('resumes after an event, and ends with its user', async (t) => {
    const { store, ann, ben, live, start, heard } = await setUp(t)
    await say(ben, 'one', { mentions: ['ann'] })
    await say(ben, 'two')
    assert.deepEqual(await heard(ann.live({ after: start })), ['post one', 'notification 1', 'post two'])
    const { eventId } = (await live.next()).value
    assert.deepEqual(await heard(ann.live({ after: eventId })), ['notification 1', 'post two'])
    await store.deleteUser('ann')
    await assert.rejects(async () => {
      while (!(await live.next()).done);
    }, refusal('user_not_found'))
  })

  it('needs events', async (t) => {
    const { ann } = await setUpStore(t)
    await assert.rejects(ann.live().next(), refusal('unsupported'))
  })

  it('has an event for each write, and none for its repeat', async (t) => {
    const { store, client, ann, cat } = await setUpStore(t, { events: true })
    await say(ann, 'p', { topics: ['T'] }, 5)
    await say(ann, 'r', { replyTo: 'p' }, 6)
    const writes = [
      () => ann.react('p', '1'),
      () => ann.unreact('p', '1'),
      () => ann.repost('p'),
      () => ann.edit('p', { body: 'Edited' }),
      () => ann.unrepost('p'),
      () => ann.delete('r'),
      () => ann.followTopic('T'),
      () => ann.mute('cat'),
      () => ann.setPrivate(true),
      () => cat.follow('ann'),
      () => ann.markRead(),
      () => ann.accept('cat'),
      () => cat.block('ann'),
    ]
    for (const write of writes) for (const _ of [1, 2]) await write()

    const [post, edge] = [
      { postId: 'p', authorId: 'ann' },
      { followerId: 'cat', followeeId: 'ann' },
    ]
    const { topicRefs } = (await readEvents(client, 6)).find(({ message }) => message.topicRefs).message
    assert.deepEqual(await store.topicsOf({ type: 'post.published', ...post, topicRefs }), ['T'])
    const expected = [
      { type: 'post.published', ...post, createdAt: 5, topicRefs },
      { type: 'replied', postId: 'r', authorId: 'ann', createdAt: 6, replyTo: 'p' },
      { type: 'reacted', userId: 'ann', ...post, kind: '1' },
      { type: 'unreacted', userId: 'ann', ...post, kind: '1' },
      { type: 'reposted', userId: 'ann', ...post },
      { type: 'post.updated', ...post, topicRefs, reposts: 1, repostedBy: ['ann'] },
      { type: 'unreposted', userId: 'ann', ...post },
      { type: 'post.deleted', postId: 'r', authorId: 'ann', replyTo: 'p', cause: 'deleted' },
      { type: 'topic.followed', userId: 'ann', topicRefs },
      { type: 'muted', userId: 'ann', otherId: 'cat' },
      { type: 'privacy.changed', userId: 'ann', isPrivate: true },
      { type: 'follow.requested', ...edge },
      { type: 'followed', ...edge },
      { type: 'notification.added', userId: 'cat', notificationId: 'follow_accepted:ann', actorId: 'ann' },
      { type: 'blocked', userId: 'cat', otherId: 'ann' },
      { type: 'unfollowed', ...edge },
      { type: 'notification.removed', userId: 'cat', notificationId: 'follow_accepted:ann' },
    ]
    const messages = (await readEvents(client, 5 + expected.length)).map(({ message }) => message)
    assert.equal(new Set(messages.map(({ id }) => id)).size, messages.length)
    assert.deepEqual(
      messages.slice(5).map(({ id, version, store, at, ...fields }) => fields),
      expected,
    )
  })
})
