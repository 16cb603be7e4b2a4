import assert from 'node:assert/strict'
import { it } from 'node:test'
import { allPages, forEachViewerStore, idsOf, numbered, refusal, say, shown } from '../support/viewers.mjs'

const hoursAgo = (hours) => Date.now() - hours * 3_600_000

forEachViewerStore((setUp) => {
  it('ranks by weighted counts and age, within the window', async (t) => {
    const { ann, ben, cat, dan, visitor } = await setUp(t)
    await ann.follow('ben')
    const ages = { fresh: 0, liked: 5, reposted: 5, answered: 13, stale: 49 }
    for (const [id, age] of Object.entries(ages)) await say(ben, id, { topics: ['t'] }, hoursAgo(age))
    await Promise.all([cat.react('liked'), dan.repost('reposted'), say(cat, 'r', { replyTo: 'answered' })])
    const ranked = ['reposted', 'liked', 'fresh', 'answered']
    assert.deepEqual([await shown(ann.top()), await shown(visitor.top({ topic: 'T' }))], [ranked, ranked])
    assert.deepEqual((await ann.top()).items[0], await ann.post('reposted'))
    assert.deepEqual(await shown(ann.top({ halfLife: 1, window: '6h' })), ['fresh', 'reposted', 'liked'])
    const weighted = ann.top({ halfLife: '100d', window: '3d', weights: { repost: '0' } })
    assert.deepEqual(await shown(weighted), ['answered', 'liked', 'fresh', 'reposted', 'stale'])
    assert.deepEqual(await visitor.top(), { items: [], next: null })
    for (const options of [{ weights: { like: 1 } }, { weights: { reply: -1 } }, { halfLife: 0 }, { window: 'x' }]) {
      await assert.rejects(ann.top(options), refusal('invalid_option'))
    }
  })

  it("keeps the first page's order, with fresh counts and visibility", async (t) => {
    const { ann, ben, cat, dan, pass } = await setUp(t)
    for (const [n, id] of numbered('p', 7).entries()) await say(n === 3 ? cat : ben, id, { topics: ['t'] }, hoursAgo(n))
    const { items, next: cursor } = await ann.top({ topic: 't', limit: 2 })
    assert.deepEqual(idsOf(items), ['p0', 'p1'])
    await Promise.all([dan.repost('p5'), ben.delete('p2'), ann.mute('cat')])
    const second = await ann.top({ topic: 't', limit: 2, cursor })
    assert.deepEqual([idsOf(second.items), second.items[1].counts.reposts], [['p4', 'p5'], 1])
    assert.deepEqual(await shown(ann.top({ cursor: second.next })), ['p6'])
    await assert.rejects(dan.top({ cursor }), refusal('invalid_cursor'))
    assert.deepEqual(await ann.top({ topic: 'T', window: '48h', weights: { reply: 3 }, limit: 2, cursor }), second)
    for (const other of [{ topic: 'u' }, { window: '1d' }, { halfLife: '1h' }, { weights: { reply: 0 } }]) {
      const message = new RegExp(Object.keys(other)[0])
      await assert.rejects(ann.top({ ...other, cursor: second.next }), { ...refusal('invalid_cursor'), message })
    }
    if (!t.fullName.startsWith('memory')) return
    await pass(14 * 60_000)
    assert.deepEqual(await ann.top({ limit: 2, cursor }), second)
    await pass(2 * 60_000)
    await assert.rejects(ann.top({ cursor }), refusal('cursor_expired'))
  })

  it('ranks only the newest 1,000', async (t) => {
    const { ann, ben } = await setUp(t)
    const start = hoursAgo(1)
    await Promise.all(numbered('p', 1001).map((id, n) => say(ann, id, {}, start + n)))
    await Promise.all([ben.react('p0'), ben.react('p1')])
    const ids = idsOf(await allPages((page) => ann.top(page), 100))
    assert.deepEqual([ids.length, ids[0], ids[1], ids.at(-1)], [1000, 'p1', 'p1000', 'p2'])
    assert.deepEqual(await shown(ann.top({ limit: 1000 })), ids)
    assert.deepEqual(idsOf(await allPages((page) => ann.home(page), 1000)), numbered('p', 1001).reverse())
    await assert.rejects(ann.home({ limit: 1001 }), /1,?000/)
  })
})
