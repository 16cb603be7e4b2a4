import assert from 'node:assert/strict'
import { it } from 'node:test'
import { forEachViewerStore, inboxOf, numbered, say, shown } from '../support/viewers.mjs'
import { until } from '../support/wait.mjs'

/** Each viewer does everything to a post of each. */
async function mingle(viewers, rest = {}) {
  const ids = viewers.map((viewer) => viewer.id)
  for (const viewer of viewers) await say(viewer, `by-${viewer.id}`, { topics: ['t'], mentions: ids, ...rest })
  for (const viewer of viewers) {
    for (const id of ids) {
      const reply = await say(viewer, `${viewer.id}-to-${id}`, { replyTo: `by-${id}`, mentions: ids })
      await Promise.all([viewer.react(`by-${id}`), viewer.repost(`by-${id}`), viewers[0].react(reply.id, 'wow')])
      await viewers[1].publish({ body: 'Beneath', replyTo: reply.id })
    }
  }
}

forEachViewerStore((setUp) => {
  it('takes a deleted user out of everything, and a new one with the id inherits nothing', async (t) => {
    const { store, ann, ben, cat, dan, eve, join } = await setUp(t)
    await mingle([ann, ben, cat])
    await Promise.all([cat.block('dan'), eve.block('cat'), ann.mute('cat'), cat.followTopic('t'), cat.setPrivate(true)])
    await ben.follow('cat')
    await store.deleteUser('cat')
    await join(['cat'])

    const { counts, viewer, mentions } = await cat.post('by-ann')
    assert.deepEqual(counts, { reactions: { like: 2 }, replies: 2, reposts: 2, thread: 4 })
    assert.deepEqual(mentions, ['ann', 'ben'])
    assert.deepEqual(viewer, { reactions: [], reposted: false })
    assert.deepEqual(await shown(ann.replies('by-ann')), ['ann-to-ann', 'ben-to-ann'])
    assert.deepEqual(await store.getPosts(['cat-to-ann', 'ann-to-cat']), [null, null])
    for (const list of [
      cat.home(),
      cat.posts('cat'),
      cat.blocked(),
      cat.requests(),
      cat.topics(),
      cat.notifications(),
    ]) {
      assert.deepEqual(await shown(list), [])
    }
    assert.deepEqual([await shown(ann.muted()), await shown(eve.blocked())], [[], []])
    assert.equal(await dan.follow('cat'), 'following')
    assert.doesNotMatch((await inboxOf(ann)).join(), /cat/)
  })

  it('leaves no key once all users are deleted', async (t) => {
    const { store, ann, ben, cat, dan, eve, join, keys } = await setUp(t)
    await mingle([ann, ben, cat])
    const fans = await join(numbered('u', 25))
    await Promise.all(fans.flatMap((fan) => [fan.react('by-ann'), fan.follow('ben')]))
    await Promise.all([fans[0].unreact('by-ann'), ben.unrepost('by-ann'), ben.block('cat'), ben.mute('dan')])
    await Promise.all([eve.setPrivate(true), dan.followTopic('t'), ann.top({ topic: 't', limit: 1 })])
    await dan.follow('eve')
    for (const user of [ann, ben, cat, dan, eve]) await store.deleteUser(user.id)
    await Promise.all(fans.map((fan) => store.deleteUser(fan.id)))
    assert.deepEqual(await keys(), [])
  })

  it('clears all that expired posts leave, although nobody reads', async (t) => {
    const { store, ann, ben, cat, pass, keys } = await setUp(t)
    const before = await keys()
    await mingle([ann, ben, cat], { ttl: '1h' })
    for (const id of ['ann', 'ben', 'cat']) await store.expirePost(`by-${id}`, 20)
    await pass(40)
    const left = async () => (await keys()).filter((key) => !['guests', 'reposters'].includes(key))
    await until(async () => (await left()).length <= before.length)
    assert.deepEqual(await left(), before)
  })
})
