// The badge judges no group, so each change of visibility has to reach it. `inboxOf` checks it against the list.
import assert from 'node:assert/strict'
import { it } from 'node:test'
import { forEachViewerStore, inboxOf, numbered, say } from '../support/viewers.mjs'

forEachViewerStore((setUp) => {
  /** ann is mentioned at the foot of a thread of ben, cat and dan. */
  async function withThread(t) {
    const context = await setUp(t)
    await say(context.ben, 'top')
    await say(context.cat, 'middle', { replyTo: 'top' })
    await say(context.dan, 'foot', { replyTo: 'middle', mentions: ['ann'] })
    return context
  }

  it('follows each change that hides a group or brings it back', async (t) => {
    const { store, ann, ben, cat } = await withThread(t)
    const steps = [
      [() => ben.block('cat'), 0],
      [() => ben.unblock('cat'), 1],
      [() => cat.block('ann'), 0],
      [() => cat.unblock('ann'), 1],
      [() => cat.setPrivate(true), 0],
      [() => store.follow('ann', 'cat'), 1],
      [() => ann.unfollow('cat'), 0],
      [() => cat.setPrivate(false), 1],
      [() => ben.setHidden('middle', true), 0],
      [() => ben.setHidden('middle', false), 1],
      [() => store.setSuspended('ben', true), 0],
      [() => store.setSuspended('ben', false), 1],
      [() => store.deleteUser('cat'), 0],
    ]
    for (const [step, unread] of steps) {
      await step()
      assert.deepEqual([await ann.unreadCount(), (await inboxOf(ann)).length], [unread, unread], String(step))
    }
  })

  it('follows audiences, memberships and suspended actors', async (t) => {
    const { store, ann, ben, cat, dan } = await setUp(t)
    await store.createSpace({ id: 'club' })
    await Promise.all([store.addMember('club', 'ann'), store.addMember('club', 'ben'), store.follow('ann', 'cat')])
    await say(ben, 'inside', { audience: { space: 'club' }, mentions: ['ann'] })
    await say(cat, 'near', { audience: 'followers', mentions: ['ann'] })
    await say(ann, 'p')
    await Promise.all([cat.react('p'), dan.react('p')])
    const steps = [
      [() => store.removeMember('club', 'ann'), 2],
      [() => store.addMember('club', 'ann'), 3],
      [() => store.deleteSpace('club'), 2],
      [() => ann.unfollow('cat'), 1],
      [() => store.setSuspended('dan', true), 1],
      [() => cat.unreact('p'), 0],
      [() => cat.react('p'), 1],
    ]
    for (const [step, unread] of steps) {
      await step()
      assert.deepEqual([await ann.unreadCount(), (await inboxOf(ann)).length], [unread, unread], String(step))
    }
  })

  it('marks a hidden group as read too', async (t) => {
    const { ann, cat } = await withThread(t)
    const { upTo } = await ann.notifications()
    await cat.setPrivate(true)
    assert.deepEqual([await ann.unreadCount(), await ann.markRead(upTo)], [0, 0])
    await cat.setPrivate(false)
    assert.deepEqual(await inboxOf(ann), ['mention foot dan'])
  })

  it('finds the one change that matters among many, in an inbox of many authors', async (t) => {
    const { store, ann, ben, join } = await setUp(t)
    const [authors, others] = [await join(numbered('a', 110)), await join(numbered('o', 110))]
    await say(ben, 'top')
    await Promise.all(authors.map((author) => say(author, author.id, { replyTo: 'top', mentions: ['ann'] })))
    for (const [isPrivate, culprit, unread] of [
      [true, others[0], 110],
      [false, authors[50], 109],
    ]) {
      await Promise.all(others.map((other) => other.setPrivate(isPrivate)))
      await store.as(culprit.id).setPrivate(true)
      assert.equal(await ann.unreadCount(), unread)
    }
  })

  it('fills a page behind many hidden groups', async (t) => {
    const { ann, ben, cat } = await setUp(t)
    for (const id of ['one', 'two']) await say(ben, id, { mentions: ['ann'] })
    await Promise.all(numbered('p', 30).map((id) => say(cat, id, { mentions: ['ann'] })))
    await cat.setPrivate(true)
    const { items, next, unread } = await ann.notifications({ limit: 1 })
    assert.deepEqual([items[0].post.id, unread], ['two', 2])
    assert.equal((await ann.notifications({ limit: 1, cursor: next })).items[0].post.id, 'one')
  })
})
