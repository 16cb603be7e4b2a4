import assert from 'node:assert/strict'
import { it } from 'node:test'
import { allPages, forEachViewerStore, idsOf, numbered, refusal, say, shown } from '../support/viewers.mjs'

const via = (posts) => posts.map(({ id, repostedBy }) => (repostedBy ? `${id} ${idsOf(repostedBy)}` : id))

forEachViewerStore((setUp) => {
  it('shows a post once, at the earliest repost by an unmuted followee', async (t) => {
    const { store, ann, ben, cat, dan, eve } = await setUp(t)
    for (const id of ['ben', 'cat']) await ann.follow(id)
    await say(eve, 'far', {}, 1)
    await say(ben, 'near', {}, 2)
    await say(ben, 'middle', {}, 20)
    await dan.repost('far', 5)
    await ben.repost('far', 10)
    await cat.repost('far', 30)
    await cat.repost('near', 40)
    const home = async () => via(await allPages((page) => ann.home(page), 1))
    assert.deepEqual(await home(), ['middle', 'far ben,cat', 'near'])
    await ann.mute('ben')
    assert.deepEqual(await home(), ['far cat'])
    await ann.unmute('ben')
    await ben.unrepost('far')
    assert.deepEqual(await home(), ['far cat', 'middle', 'near'])
    await ann.follow('eve')
    assert.deepEqual(await home(), ['middle', 'near', 'far'])
    assert.deepEqual(idsOf(await store.feed('ann')), ['middle', 'near', 'far'])
  })

  it('names the first three reposters, and counts them all', async (t) => {
    const { ann, eve, join } = await setUp(t)
    await say(eve, 'p')
    for (const [n, fan] of (await join(numbered('u', 9))).entries()) {
      if (n % 2 === 0) await ann.follow(fan.id)
      await fan.repost('p', 100 - n)
      const { counts, viewer } = await fan.repost('p', 500)
      assert.deepEqual([counts.reposts, viewer.reposted], [n + 1, true])
    }
    assert.deepEqual(via((await ann.home()).items), ['p u8,u6,u4'])
  })

  it("puts a user's reposts among their posts, and not in their home", async (t) => {
    const { ann, ben, visitor } = await setUp(t)
    await say(ann, 'a', {}, 1)
    await say(ben, 'b', {}, 2)
    await ben.repost('a', 3)
    await ben.repost('b', 4)
    assert.deepEqual(via(await allPages((page) => visitor.posts('ben', page), 1)), ['a ben', 'b'])
    assert.deepEqual(await shown(ben.home()), ['b'])
    await ann.setPrivate(true)
    assert.deepEqual(await shown(visitor.posts('ben')), ['b'])
    await assert.rejects(visitor.posts('nobody'), refusal('user_not_found'))
  })

  it('pages through posts of one time by id, from every source', async (t) => {
    const { ann, ben, cat, dan, eve } = await setUp(t)
    await Promise.all([ann.follow('ben'), ann.follow('cat'), ann.followTopic('t')])
    const ids = numbered('p', 40).sort().reverse()
    for (const [n, id] of ids.entries()) {
      await say([ann, ben, dan, eve][n % 4], id, { topics: n % 4 === 3 ? [] : ['t'] }, 7)
      await cat.repost(id, 7)
    }
    assert.deepEqual(idsOf(await allPages((page) => ann.home(page), 3)), ids)
  })

  it('takes a page as a query gives it, and refuses a cursor that is not its own', async (t) => {
    const { ann, visitor } = await setUp(t)
    for (const id of numbered('p', 3)) await say(ann, id, {}, 1)
    const { items, next } = await ann.home({ limit: '2', cursor: '' })
    assert.deepEqual([idsOf(items), encodeURIComponent(next)], [['p2', 'p1'], next])
    assert.deepEqual(await shown(ann.home({ cursor: next })), ['p0'])
    for (const cursor of ['x', next.slice(0, -2), `${next}00`, 'é'.repeat(9), 'f'.repeat(1e6), [next], 7]) {
      await assert.rejects(ann.home({ cursor }), refusal('invalid_cursor'))
    }
    await assert.rejects(ann.posts('ann', { cursor: next }), refusal('invalid_cursor'))
    await assert.rejects(ann.home({ limt: 2 }), { ...refusal('invalid_option'), message: /limit/ })
    assert.deepEqual(await shown(visitor.home({ cursor: next })), [])
  })
})
