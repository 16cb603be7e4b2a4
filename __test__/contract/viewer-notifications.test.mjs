import assert from 'node:assert/strict'
import { it } from 'node:test'
import { scanKeys } from '../support/keys.mjs'
import { allPages, forEachViewerStore, inboxOf, numbered, refusal, say } from '../support/viewers.mjs'
import { until } from '../support/wait.mjs'

const DAY = 86_400_000

forEachViewerStore((setUp) => {
  it('groups by post and by day, with the newest three actors', async (t) => {
    const { store, ann, ben, cat, dan, eve } = await setUp(t)
    await say(ann, 'p')
    for (const [n, fan] of [ann, ben, cat, dan, eve].entries()) await fan.react('p', n % 2 ? 'wow' : 'like', 10 + n)
    const { items, unread } = await ann.notifications()
    const post = { ...(await store.getPost('p')), author: await store.getUser('ann') }
    const actors = await store.getUsers(['eve', 'dan', 'cat'])
    assert.deepEqual(items, [
      {
        id: items[0].id,
        type: 'reaction',
        post,
        actors,
        actorCount: 4,
        kinds: ['like', 'wow'],
        at: 14,
        isUnread: true,
      },
    ])
    assert.equal(unread, 1)

    await ben.follow('ann', DAY - 1)
    await cat.follow('ann', DAY)
    await dan.follow('ann', 2 * DAY - 1)
    await store.follow('eve', 'ann')
    await ben.repost('p')
    await say(cat, 'r', { replyTo: 'p', mentions: ['ann', 'ben', 'cat'] })
    assert.deepEqual(await inboxOf(ann), [
      'reply* r cat',
      'repost* p ben',
      'follow* dan,cat',
      'follow* ben',
      'reaction* p eve,dan,cat',
    ])
    assert.deepEqual([await inboxOf(ben), await inboxOf(cat)], [['mention* r cat'], []])
  })

  it('moves a group up for a new actor, and leaves what came after a page unread', async (t) => {
    const { ann, ben, cat, visitor } = await setUp(t)
    await say(ann, 'p')
    await ben.react('p')
    await say(ben, 'm', { mentions: ['ann'] })
    const { upTo } = await ann.notifications()
    await cat.react('p')
    await say(cat, 'later', { mentions: ['ann'] })
    assert.equal(await ann.markRead(upTo), 2)
    assert.deepEqual(await inboxOf(ann), ['mention* later cat', 'reaction* p cat,ben', 'mention m ben'])
    assert.equal(await ann.markRead(), 0)
    for (const bad of ['x', `${upTo}-1`, 7]) await assert.rejects(ann.markRead(bad), refusal('invalid_cursor'))
    assert.deepEqual(await visitor.notifications(), { items: [], next: null, unread: 0, upTo: '' })
  })

  it('takes out an actor who undoes, and does not alert when they do it again', async (t) => {
    const { store, ann, ben, cat } = await setUp(t)
    await say(ann, 'p')
    const act = async (day) => [await ben.react('p'), await ben.repost('p'), await ben.follow('ann', day * DAY)]
    await act(1)
    await ben.react('p', 'wow')
    await ben.unreact('p')
    assert.deepEqual(await inboxOf(ann), ['follow* ben', 'repost* p ben', 'reaction* p ben'])
    await Promise.all([ben.unreact('p', 'wow'), ben.unrepost('p'), store.unfollow('ben', 'ann')])
    assert.deepEqual(await inboxOf(ann), [])
    await say(cat, 'm', { mentions: ['ann'] })
    await act(2)
    assert.deepEqual(await inboxOf(ann), ['mention* m cat', 'follow ben', 'repost p ben', 'reaction p ben'])
  })

  it('tells nothing of the muted, and takes out the blocked and the deleted', async (t) => {
    const { store, ann, ben, cat, dan, eve } = await setUp(t)
    await say(ann, 'p')
    await say(eve, 'e')
    await say(ann, 'mine', { replyTo: 'e' })
    await ann.mute('dan')
    for (const other of [ben, cat, dan]) {
      await other.react('p')
      await other.react('mine')
      await say(other, `by-${other.id}`, { mentions: ['ann'] })
    }
    await ann.unmute('dan')
    await ben.block('ann')
    await ben.unblock('ann')
    assert.deepEqual(await inboxOf(ann), ['mention* by-cat cat', 'reaction* mine cat', 'reaction* p cat'])
    await store.deleteUser('cat')
    assert.deepEqual(await inboxOf(ann), [])
  })

  it('has nothing about a post that the user cannot see', async (t) => {
    const { ann, ben, cat, pass } = await setUp(t)
    await cat.follow('ben')
    await ben.setPrivate(true)
    await say(ben, 'secret', { mentions: ['ann', 'cat'] })
    await ann.follow('ben')
    assert.deepEqual(await inboxOf(ben), ['follow_request* ann', 'follow* cat'])
    await ben.accept('ann')
    assert.deepEqual([await inboxOf(ann), await inboxOf(cat)], [['follow_accepted* ben'], ['mention* secret ben']])
    await ben.removeFollower('cat')
    assert.deepEqual([await inboxOf(cat), await inboxOf(ben)], [[], []])

    await say(ann, 'p')
    await say(cat, 'r', { replyTo: 'p' })
    await cat.delete('r')
    await say(cat, 'brief', { mentions: ['ann'], ttl: 30 })
    await pass(60)
    assert.equal((await ann.notifications()).items.length, 1)
    await until(async () => (await ann.unreadCount()) === 1)
  })

  it('tells apart the groups that different shards make in the same microsecond', async (t) => {
    const { client, ann, ben, cat, dan, eve } = await setUp(t)
    const mentionAnn = (round) =>
      Promise.all([ben, cat, dan, eve].map((author) => say(author, author.id + round, { mentions: ['ann'] })))
    await mentionAnn(1)
    // A stamp that is ahead of the clock counts on by one, so now the shards keep step.
    for (const key of await scanKeys(client, 'feed:*:stamp')) await client.set(key, '4000000000000000')
    await mentionAnn(2)
    for (const limit of [1, 100]) {
      const groups = await allPages((page) => ann.notifications(page), limit)
      assert.equal(new Set(groups.map(({ id }) => id)).size, 8)
    }
  })

  it('keeps the newest 1,000 groups', async (t) => {
    const { ann, ben, cat } = await setUp(t)
    const mention = (id, n) => say(n % 2 ? ben : cat, id, { mentions: ['ann'] })
    for (const [n, id] of numbered('old', 3).entries()) await mention(id, n)
    await Promise.all(numbered('p', 1000).map(mention))
    assert.equal(await ann.unreadCount(), 1000)
    const groups = await allPages((page) => ann.notifications(page), 100)
    assert.deepEqual(groups.map(({ post }) => post.id).sort(), numbered('p', 1000).sort())
  })
})
