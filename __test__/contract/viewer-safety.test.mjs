// What a block and a private account protect, in threads whose users lie in different shards of a Cluster.
import assert from 'node:assert/strict'
import { it } from 'node:test'
import { readEvents } from '../support/feed-events.mjs'
import { allPages, forEachViewerStore, idsOf, inboxOf, numbered, refusal, say, shown } from '../support/viewers.mjs'

/** The ids of those of `readers` who see a post. */
async function readersOf(id, readers) {
  const views = await Promise.all(readers.map((reader) => reader.post(id)))
  return readers.filter((_, n) => views[n]).map((reader) => reader.id)
}

forEachViewerStore((setUp) => {
  it('lets one who is blocked block back, and keeps each block until its maker ends it', async (t) => {
    const { ann, ben } = await setUp(t)
    await say(ann, 'p')
    await ann.mute('ben')
    await ben.block('ann')
    await ann.unmute('ben')
    await ann.block('ben')
    assert.deepEqual([await shown(ann.blocked()), await shown(ben.blocked())], [['ben'], ['ann']])
    for (let repeat = 0; repeat < 2; repeat++) await ben.unblock('ann')
    await assert.rejects(say(ben, 'r', { replyTo: 'p' }), refusal('post_not_found'))
    await ann.unblock('ben')
    assert.deepEqual([(await ben.post('p')).id, await shown(ann.muted())], ['p', []])
  })

  it("hides a reply from all while its author has a block with the parent's or the thread's", async (t) => {
    const { ann, ben, cat, dan, eve, visitor } = await setUp(t)
    await say(ann, 'p')
    await say(ben, 'r', { replyTo: 'p' })
    await say(cat, 'abuse', { replyTo: 'r', mentions: ['dan'] })
    await say(eve, 'beneath', { replyTo: 'abuse' })
    const all = [ann, ben, cat, dan, eve, visitor]
    for (const [blocker, blocked] of [
      [cat, ann],
      [ann, cat],
      [cat, ben],
      [ben, cat],
    ]) {
      await blocker.block(blocked.id)
      assert.deepEqual([await readersOf('abuse', all), await readersOf('beneath', all)], [[], []])
      assert.deepEqual([await shown(visitor.replies('r')), await inboxOf(dan)], [[], []])
      assert.equal((await dan.post('r')).counts.replies, 1)
      await assert.rejects(dan.react('abuse'), refusal('post_not_found'))
      await blocker.unblock(blocked.id)
      assert.deepEqual([await shown(visitor.replies('r')), await inboxOf(dan)], [['abuse'], ['mention* abuse cat']])
    }
  })

  it('undoes what was done to a post that is now hidden, and tells nothing of the post', async (t) => {
    const { ann, ben, cat } = await setUp(t)
    await Promise.all([say(ann, 'p'), cat.follow('ann')])
    const hidings = [
      [() => ben.block('ann'), () => ben.unblock('ann')],
      [() => ann.block('ben'), () => ann.unblock('ben')],
      [() => ann.setPrivate(true), () => ann.setPrivate(false)],
    ]
    for (const [hide, show] of hidings) {
      await Promise.all([ben.react('p'), ben.repost('p'), say(ben, 'r', { replyTo: 'p' })])
      await hide()
      for (const id of ['p', 'p', 'none', '']) {
        assert.deepEqual([await ben.unreact(id), await ben.unrepost(id)], [null, null])
      }
      await ben.delete('r')
      assert.deepEqual((await cat.post('p')).counts, { reactions: {}, replies: 0, reposts: 0, thread: 0 })
      await show()
      assert.deepEqual([await shown(cat.posts('ben')), await inboxOf(ann)], [[], ['follow* cat']])
    }
  })

  it("shows a private user's reply to their followers and the parent's author", async (t) => {
    const { ann, ben, cat, dan, eve, visitor } = await setUp(t)
    const all = [ann, ben, cat, dan, eve, visitor]
    await cat.follow('ann')
    await say(dan, 'p')
    await say(ben, 'r', { replyTo: 'p' })
    await say(ann, 'secret', { replyTo: 'r', mentions: ['eve'] })
    await say(cat, 'beneath', { replyTo: 'secret' })
    await ann.setPrivate(true)
    await eve.follow('ann')
    for (const id of ['secret', 'beneath']) assert.deepEqual(await readersOf(id, all), ['ann', 'ben', 'cat'])
    for (const stranger of [dan, eve, visitor]) {
      assert.deepEqual([await shown(stranger.replies('r')), (await stranger.post('r')).counts.replies], [[], 1])
      for (const list of ['replies', 'reactors'])
        await assert.rejects(stranger[list]('secret'), refusal('post_not_found'))
    }
    await assert.rejects(say(dan, 'no', { replyTo: 'secret' }), refusal('post_not_found'))
    assert.deepEqual([await inboxOf(ben), await inboxOf(eve)], [['reply* secret ann'], []])
    await Promise.all([ann.accept('eve'), ann.removeFollower('cat')])
    assert.deepEqual(await readersOf('secret', all), ['ann', 'ben', 'eve'])
    assert.deepEqual(await inboxOf(eve), ['follow_accepted* ann', 'mention* secret ann'])
  })

  it("tells only those who may read it of what happens around a private user's reply", async (t) => {
    const { client, ann, ben, cat, dan, eve } = await setUp(t, { events: true })
    await Promise.all([cat.follow('ann'), dan.follow('ann'), say(ben, 'p')])
    await ann.setPrivate(true)
    await say(ann, 'secret', { replyTo: 'p', mentions: ['cat', 'eve'] })
    await say(cat, 'beneath', { replyTo: 'secret' })
    await cat.edit('beneath', { mentions: ['dan', 'eve'] })
    await ben.react('beneath')
    assert.deepEqual(await inboxOf(cat), ['reaction* beneath ben', 'mention* secret ann'])
    assert.deepEqual(await inboxOf(dan), ['mention* beneath cat'])
    const told = (await readEvents(client))
      .map(({ message }) => message)
      .filter(({ type }) => type === 'notification.added')
    assert.deepEqual([...new Set(told.map(({ userId }) => userId))].sort(), ['ann', 'ben', 'cat', 'dan'])
    await ann.setPrivate(false)
    assert.deepEqual(await inboxOf(eve), [])
  })

  it('fills a page of replies from behind many private ones', async (t) => {
    const { ann, ben, join } = await setUp(t)
    await say(ann, 'p')
    const users = await join(numbered('u', 150))
    const open = ['u0', 'u100', 'u149']
    await Promise.all(users.map((user, n) => say(user, user.id, { replyTo: 'p' }, n)))
    await Promise.all(users.map((user) => user.setPrivate(!open.includes(user.id))))
    assert.deepEqual(idsOf(await allPages((page) => ben.replies('p', page), 1)), open)
    assert.deepEqual(await shown(ann.replies('p', { limit: 1000 })), numbered('u', 150))
  })

  it('makes each new request unread, whatever became of the last', async (t) => {
    const { ann, ben } = await setUp(t)
    await ann.setPrivate(true)
    await ben.follow('ann')
    const endings = [
      () => ann.accept('ben').then(() => ben.unfollow('ann')),
      () => ann.accept('ben').then(() => ann.removeFollower('ben')),
      () => ann.reject('ben'),
      () => ben.unfollow('ann'),
    ]
    for (const end of endings) {
      await ann.markRead()
      await ben.follow('ann')
      assert.deepEqual(await inboxOf(ann), ['follow_request ben'])
      await end()
      await ben.follow('ann')
      assert.deepEqual(await inboxOf(ann), ['follow_request* ben'])
    }
  })
})
