// Hiding, suspending, the causes of a post's end, and the store's writes of what viewers write too.
import assert from 'node:assert/strict'
import { it } from 'node:test'
import { eventsAfter } from '../support/feed-events.mjs'
import { forEachViewerStore, inboxOf, refusal, say, shown } from '../support/viewers.mjs'
import { until } from '../support/wait.mjs'

forEachViewerStore((setUp) => {
  /** ann's post p, under which ben has r1, cat r2 under that, and dan r3 under that. */
  async function withThread(t, options) {
    const cast = await setUp(t, options)
    await say(cast.ann, 'p')
    await say(cast.ben, 'r1', { replyTo: 'p' })
    await say(cast.cat, 'r2', { replyTo: 'r1' })
    await say(cast.dan, 'r3', { replyTo: 'r2' })
    const counts = async (viewer, id) => {
      const { replies, thread } = (await viewer.post(id)).counts
      return [replies, thread]
    }
    return { ...cast, counts }
  }

  it("lets nobody bring back their own reply that the thread's author has hidden", async (t) => {
    const { ann, ben, cat } = await withThread(t)
    await say(ben, 'own', { replyTo: 'r1' })
    await ann.setHidden('own', true)
    await assert.rejects(ben.setHidden('own', false), refusal('forbidden'))
    assert.equal(await cat.post('own'), null)
  })

  it('keeps the counts right however hiding, replying and deleting are nested', async (t) => {
    const { store, ann, ben, cat, counts } = await withThread(t)
    assert.deepEqual(await counts(ann, 'p'), [1, 3])
    await ben.setHidden('r2', true)
    assert.deepEqual(
      [await counts(ann, 'p'), await counts(ann, 'r1'), await counts(cat, 'r2')],
      [
        [1, 1],
        [0, 0],
        [1, 1],
      ],
    )
    await say(cat, 'r4', { replyTo: 'r2' })
    await store.setHidden('r2', true)
    await store.setHidden('r1', true)
    assert.deepEqual(await counts(ann, 'p'), [0, 0])
    await store.setHidden('r2', false)
    await store.deletePost('r3')
    assert.deepEqual(
      [await counts(ann, 'p'), await counts(ben, 'r1')],
      [
        [0, 0],
        [1, 2],
      ],
    )
    await store.setHidden('r1', false)
    assert.deepEqual(await counts(ann, 'p'), [1, 3])
    await ann.setHidden('r2', true)
    await store.deleteUser('cat')
    assert.deepEqual(await counts(ann, 'p'), [1, 1])
  })

  it('lets a viewer hide only what is theirs to moderate, and never undo the store', async (t) => {
    const { store, ann, ben, cat, eve, visitor } = await withThread(t)
    for (const [viewer, id] of [
      [eve, 'r1'],
      [ben, 'r1'],
      [ann, 'p'],
      [cat, 'r1'],
      [visitor, 'r1'],
    ]) {
      await assert.rejects(viewer.setHidden(id, true), refusal('forbidden'))
    }
    await ann.setHidden('r1', true)
    assert.deepEqual([await eve.post('r3'), (await ben.post('r1')).isHidden], [null, true])
    await assert.rejects(ben.setHidden('r1', false), refusal('forbidden'))
    await store.setHidden('r1', true)
    await assert.rejects(ann.setHidden('r1', false), refusal('post_not_found'))
    await assert.rejects(store.setHidden('none', true), refusal('post_not_found'))
    await assert.rejects(store.setHidden('r1'), refusal('invalid_option'))

    await store.createSpace({ id: 'club' })
    await store.addMember('club', 'eve', { role: 'admin' })
    await store.addMember('club', 'ann')
    await say(ann, 's', { audience: { space: 'club' } })
    await eve.setHidden('s', true)
    await store.addMember('club', 'eve')
    await assert.rejects(eve.setHidden('s', false), refusal('post_not_found'))
  })

  it('forbids every write of a suspended user, and loses nothing', async (t) => {
    const { store, ann, ben } = await withThread(t)
    await store.setSuspended('ben', true)
    for (const write of [
      () => say(ben, 'new'),
      () => say(ben, 'new', { replyTo: 'p' }),
      () => ben.edit('r1', { body: 'Changed' }),
      () => ben.delete('r1'),
      () => ben.react('p'),
      () => ben.repost('p'),
      () => ben.follow('ann'),
      () => ben.block('ann'),
      () => ben.followTopic('news'),
      () => ben.setPrivate(true),
      () => ben.setHidden('r2', true),
    ]) {
      await assert.rejects(write(), refusal('forbidden'), String(write))
    }
    assert.deepEqual([await ann.user('ben'), await shown(ann.replies('p'))], [null, []])
    assert.equal((await store.updatePost('r1', { body: 'Moderated' })).body, 'Moderated')
    await store.setSuspended('ben', false)
    assert.deepEqual(await shown(ann.replies('p')), ['r1'])
    await assert.rejects(store.setSuspended('ghost', true), refusal('user_not_found'))
  })

  it('has an event for each change, and none for its repeat', async (t) => {
    const { store, client, ann } = await withThread(t, { events: true })
    const events = await eventsAfter(client, 4, async () => {
      for (const isOn of [true, true, false, false]) {
        await ann.setHidden('r1', isOn)
        await store.setSuspended('eve', isOn)
      }
    })
    const reply = { postId: 'r1', authorId: 'ben', replyTo: 'p', userId: 'ann' }
    assert.deepEqual(events, [
      { type: 'post.hidden', ...reply },
      { type: 'user.suspended', userId: 'eve' },
      { type: 'post.unhidden', ...reply },
      { type: 'user.unsuspended', userId: 'eve' },
    ])
  })

  it('tells of every post that goes, with the cause', async (t) => {
    const { store, client, ann, eve, pass, keys } = await withThread(t, { events: true })
    await say(eve, 'own')
    await say(ann, 'brief', { ttl: '1h' })
    await say(ann, 'under', { replyTo: 'brief' })
    const events = await eventsAfter(client, 9, async () => {
      await store.deleteUser('cat')
      await store.deleteUser('eve')
      await ann.delete('p')
      await store.expirePost('brief', 1)
      await pass(5)
      await until(async () => !(await keys()).includes('post:under'))
    })
    const causes = events.filter(({ type }) => type === 'post.deleted').map(({ postId, cause }) => `${postId} ${cause}`)
    assert.deepEqual(causes, [
      'r2 user',
      'r3 parent',
      'own user',
      'p deleted',
      'r1 parent',
      'brief expired',
      'under parent',
    ])
  })

  it('tells of an expiry before a new post takes the id, which inherits nothing', async (t) => {
    const { client, ann, ben, pass } = await setUp(t, { events: true })
    await say(ann, 'p', { topics: ['old'], ttl: 200 })
    const events = await eventsAfter(client, 2, async () => {
      await pass(210)
      await say(ann, 'p', { topics: ['new'] })
    })
    assert.deepEqual(
      events.map(({ type }) => type),
      ['post.deleted', 'post.published'],
    )
    assert.deepEqual([await shown(ben.topic('old')), await shown(ben.topic('new'))], [[], ['p']])
  })

  it('takes replies, topics and mentions from the store too, which notifies nobody', async (t) => {
    const { store, ann, ben } = await setUp(t)
    const post = await store.publish(
      { id: 'p', authorId: 'ann', body: 'a\x01b', topics: ['#One'], mentions: ['@ben', 'ghost'] },
      1,
    )
    assert.deepEqual(post, {
      id: 'p',
      authorId: 'ann',
      body: 'a\x01b',
      createdAt: 1,
      topics: ['One'],
      mentions: ['ben'],
    })
    await store.publish({ id: 'r', authorId: 'ben', body: 'Hi', replyTo: 'p' })
    const edited = await store.updatePost('p', { topics: ['two'], mentions: null })
    assert.deepEqual([edited.topics, edited.mentions], [['two'], undefined])
    assert.deepEqual([await shown(ben.topic('one')), await shown(ben.topic('two'))], [[], ['p']])
    assert.deepEqual([await shown(ann.replies('p')), await inboxOf(ann), await inboxOf(ben)], [['r'], [], []])
  })
})
